"""The files that a system's options name, and how a worker on any machine finds them."""

import os
import re
from pathlib import Path
from typing import Any

from django.conf import settings

from tropelab import home
from tropelab.errors import UserError, quote
from tropelab.systems.backends.cache import digest
from tropelab.systems.base import Asset, Options
from tropelab.systems.metaphor.options import GPT2
from tropelab.systems.options import parse_options

HUB_NAME = re.compile(r"glove|\w[\w.-]{0,95}/\w[\w.-]{0,95}(@\w[\w.-]{0,95})?", re.ASCII)
HUB_PAGE = "https://huggingface.co/"
# The names that these models had before the hub gave each an owner, and that papers still use.
SHORT_NAMES = {
    **{
        name: f"openai-community/{name}"
        for name in ("gpt2", "gpt2-medium", "gpt2-large", "gpt2-xl")
    },
    "gpt-2": GPT2,
    "distilgpt2": "distilbert/distilgpt2",
}


def asset_folder() -> Path:
    setting = os.environ.get("TROPELAB_ASSETS")
    if setting is not None and not (setting and Path(setting).is_dir()):
        raise UserError("TROPELAB_ASSETS must name a folder that exists, or be unset")
    return Path(setting).absolute() if setting else home.folder("assets")


def anchor(chosen: Options, folder: Path) -> dict[str, Any]:
    """A study file's options as they are stored, with defaults filled in and paths absolute."""
    options = chosen.model_dump(mode="json")
    for key, name in chosen.files().items():
        path = folder / os.path.expanduser(name)
        if os.path.exists(path):
            options[key] = str(path.resolve())
        elif chosen.assets()[key].is_file_name(name) and not (settings.REDIS_URL or _places(name)):
            raise UserError(f"{key}: there is no file {path}")
    return options


def remote_name(asset: Asset, typed: str) -> str:
    """The asset or hub model that someone meant in a browser. It is never a path."""
    if typed in (path.name for path in asset_folder().iterdir()):
        return typed
    name = SHORT_NAMES.get(typed.lower(), typed.removeprefix(HUB_PAGE))
    if HUB_NAME.fullmatch(name) and not asset.is_file_name(name):
        return name
    if not asset.on_hub:
        raise UserError(f"{quote(typed)} is not in the asset folder")
    raise UserError(
        f"{quote(typed)} is neither in the asset folder nor a Hugging Face model's full name, "
        f"such as {GPT2}"
    )


def inputs_of(stored: dict[str, Any]) -> dict[str, Any]:
    """What a model's answers depend on, beside these options.

    Only the files on this machine are hashed. The first worker's word stands for the others.
    """
    options = parse_options(stored)
    places = {key: _places(name) for key, name in options.files().items()}
    hashes = {key: digest(found[0]) for key, found in places.items() if found}
    return {"file_hashes": hashes, "version": options.version}


def locate(asset: Asset, name: str, expected_hash: str | None) -> str:
    """A file's path on this machine, or else a hub name."""
    places = _places(name)
    for path in places:
        if expected_hash in (None, digest(path)):
            return str(path)
    if places:
        raise UserError(f"{places[-1]} is not the file that the run started with: its hash differs")
    # A relative path would be read from wherever the worker happened to be started.
    if expected_hash or asset.is_file_name(name) or name.startswith("/") or os.path.exists(name):
        raise UserError(f"the worker has no {quote(Path(name).name)}; put it in {asset_folder()}")
    return name


def _places(name: str) -> list[Path]:
    path = Path(name)
    places = [path] if path.is_absolute() else []
    if path.name not in ("", "..") and (path.is_absolute() or path.name == name):
        places.append(asset_folder() / path.name)
    return [place for place in places if os.path.exists(place)]
