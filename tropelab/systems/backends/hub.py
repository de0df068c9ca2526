"""Transformer models, from the Hugging Face hub or a folder. No model's own code is run."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from json import JSONDecodeError
from pathlib import Path
from typing import Any

lazy import torch
lazy import transformers
lazy from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
lazy from safetensors import SafetensorError

from tropelab.errors import Message, UserError, quote
from tropelab.systems.backends.cache import digest

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str  # The hub's commit, or a hash of the folder's files.

    @classmethod
    def find(cls, name: str) -> Checkpoint:
        """`name` is a folder, "owner/model" or "owner/model@revision"."""
        if os.path.isdir(name):
            if not (Path(name) / "config.json").is_file():
                raise UserError(f"{name} is not a model's folder: it has no config.json")
            return cls(name, digest(Path(name)))
        return cls(name.partition("@")[0], download(name, "config.json").parent.name)

    @property
    def label(self) -> str:
        """The name without any path of this machine."""
        return Path(self.name).name if Path(self.name).is_dir() else self.name

    def parameters(self, auto_class: str) -> int:
        """Counted in a model without weights."""
        with _explained(self.name), torch.device("meta"):
            build = getattr(transformers, auto_class).from_config
            safely = {"attn_implementation": "eager", "trust_remote_code": False}
            return build(self.load("AutoConfig"), **safely).num_parameters()

    def load(self, auto_class: str, **arguments: Any) -> Any:
        """Loads the settings, tokenizer or weights with one of transformers' Auto classes."""
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        if auto_class.startswith("AutoModel"):
            arguments["use_safetensors"] = True  # The other format is a pickle.
            # A model's configuration could otherwise name attention code to fetch from the hub.
            arguments["attn_implementation"] = "eager"
            arguments["use_kernels"] = False  # Nor may transformers fetch code for a GPU.
        if not Path(self.name).is_dir():
            arguments["revision"] = self.revision
        with _explained(self.name):
            return getattr(transformers, auto_class).from_pretrained(
                self.name, trust_remote_code=False, **arguments
            )


def download(name: str, file: str) -> Path:
    """A hub file. One that is already here is used as it is, so answers stay the same."""
    repository, _, revision = name.partition("@")
    with _explained(name):
        cached = try_to_load_from_cache(repository, file, revision=revision or None)
        if isinstance(cached, str):
            return Path(cached)
        logger.info("Downloading %s from the Hugging Face hub", name)
        return Path(hf_hub_download(repository, file, revision=revision or None))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        ValueError,
        errors.EntryNotFoundError,
        errors.HTTPError,
        SafetensorError,
    ) as error:
        # transformers wraps the hub's errors in its own.
        causes = filter(None, (error, error.__cause__ or error.__context__))
        problem = next(filter(None, (_problem(name, cause) for cause in causes)), None)
        first_line = str(error).strip().partition("\n")[0]
        raise UserError(problem or f"cannot load the model {quote(name)}: {first_line}") from error


def _problem(name: str, error: BaseException) -> str | None:
    repository, _, revision = name.partition("@")
    match error:
        case errors.GatedRepoError():
            return (
                f"{quote(repository)} is gated. Accept its terms on the Hugging Face hub, and set "
                "HF_TOKEN where the models run"
            )
        case errors.RevisionNotFoundError():
            return f"{quote(repository)} has no revision {quote(revision)}"
        case errors.HFValidationError() | errors.RepositoryNotFoundError():
            return (
                f"{quote(name)} is neither a file here nor a public model on the Hugging Face hub"
            )
        case errors.LocalEntryNotFoundError():
            problem = (
                f"{quote(name)} is not on this machine, and the Hugging Face hub cannot be reached "
                "or does not serve it. Check the name and the network, or work offline:"
            )
            return Message(
                f"{problem} give --vectors a GloVe or word2vec text file, or give a folder that "
                "holds the model",
                f"{problem} put the model in the asset folder, and name it in a study's model "
                "settings, on the Items tab",
            )
        case SafetensorError() | JSONDecodeError():
            remedy = f"run `hf cache rm model/{repository}`, and try again"
            return (
                f"a file of {quote(name)} is damaged, as after a broken download; "
                f"{'fetch the folder again' if os.path.isdir(name) else remedy}"
            )
        case errors.HTTPError() if not isinstance(error, errors.HfHubHTTPError):
            return f"the download of {quote(name)} broke off; try again"
    return None
