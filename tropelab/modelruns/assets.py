"""The files that a system's options name, and how a worker on any machine finds them."""

import os
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings

from tropelab import home
from tropelab.errors import UserError, quote
from tropelab.modelruns import interpreters
from tropelab.modelruns.interpreters.cache import digest
from tropelab.modelruns.interpreters.options import (
    ASSETS,
    GPT2,
    HUB_ASSETS,
    is_file_name,
    parse_options,
)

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


def anchor(given: Mapping[str, object], folder: Path) -> dict[str, Any]:
    """A study file's options, checked, with defaults filled in and paths made absolute."""
    options = parse_options(given).model_dump(mode="json")
    for key in ASSETS:
        if not (name := options[key]):
            continue
        path = folder / os.path.expanduser(name)
        if os.path.exists(path):
            options[key] = str(path.resolve())
        elif is_file_name(key, name) and not settings.REDIS_URL and not _places(name):
            raise UserError(f"{key}: there is no file {path}")
    return options


def remote_options(given: Mapping[str, object]) -> dict[str, Any]:
    """Options from a browser. They may name a hub model or an asset, and never a path."""
    options = parse_options(given).model_dump(mode="json")
    return options | {key: remote_name(key, options[key]) for key in ASSETS if options[key]}


def remote_name(key: str, typed: str) -> str:
    """The asset or hub model that was meant, by the name that a worker needs."""
    if typed in (path.name for path in asset_folder().iterdir()):
        return typed
    name = SHORT_NAMES.get(typed.lower(), typed.removeprefix(HUB_PAGE))
    if HUB_NAME.fullmatch(name) and not is_file_name(key, name):
        return name
    if key not in HUB_ASSETS:
        raise UserError(f"{quote(typed)} is not in the asset folder")
    raise UserError(
        f"{quote(typed)} is neither in the asset folder nor a Hugging Face model's full name, "
        f"such as {GPT2}"
    )


def file_hashes(options: Mapping[str, Any]) -> dict[str, str]:
    """For the files that are on this machine. The first worker's word stands for the others."""
    places = {key: _places(options[key]) for key in ASSETS if options.get(key)}
    return {key: digest(found[0]) for key, found in places.items() if found}


def locate(key: str, name: str, expected_hash: str | None) -> str:
    """A file's path on this machine, or else a hub name."""
    places = _places(name)
    for path in places:
        if expected_hash in (None, digest(path)):
            return str(path)
    if places:
        raise UserError(f"{places[-1]} is not the file that the run started with: its hash differs")
    # A relative path would be read from wherever the worker happened to be started.
    if expected_hash or is_file_name(key, name) or name.startswith("/") or os.path.exists(name):
        raise UserError(f"the worker has no {quote(Path(name).name)}; put it in {asset_folder()}")
    return name


def _places(name: str) -> list[Path]:
    path = Path(name)
    places = [path] if path.is_absolute() else []
    if path.name not in ("", "..") and (path.is_absolute() or path.name == name):
        places.append(asset_folder() / path.name)
    return [place for place in places if os.path.exists(place)]


@cache
def code_version() -> str:
    """The release, and a hash of the models' source that also tells checkouts apart."""
    package = Path(interpreters.__file__).parent
    return f"{version('tropelab')}+{digest(package)[:6]}{digest(package / 'models')[:6]}"
