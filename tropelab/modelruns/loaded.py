"""The models that a worker holds in memory."""

import gc
import logging
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

from tropelab.modelruns.assets import locate
from tropelab.modelruns.interpreters.base import Model
from tropelab.modelruns.interpreters.cache import digest
from tropelab.modelruns.interpreters.device import device_name
from tropelab.modelruns.interpreters.interpret import load_model
from tropelab.modelruns.interpreters.options import ASSETS, Options, parse_options

logger = logging.getLogger(__name__)


def model_for(
    given: Mapping[str, Any], file_hashes: Mapping[str, str], earlier: Mapping[str, Any]
) -> Model:
    """The model with these options, at the hub revisions of an `earlier` provenance."""
    files = {key: locate(key, given[key], file_hashes.get(key)) for key in ASSETS if given.get(key)}
    model = _load({**given, **files})
    pinned = {
        key: f"{name.partition('@')[0]}@{wanted}"
        for key, name in files.items()
        if not Path(name).is_absolute()
        and (wanted := earlier.get(f"{key}_revision"))
        and wanted != model.provenance.get(f"{key}_revision")
    }
    return _load({**given, **files, **pinned}) if pinned else model


def _load(given: dict[str, Any]) -> Model:
    paths = [Path(given[key]) for key in ASSETS if given.get(key)]
    arguments = parse_options(given), tuple(digest(path) for path in paths if path.is_absolute())
    try:
        return _cached(*arguments)
    except torch.OutOfMemoryError:
        _cached.cache_clear()
    gc.collect()
    return _cached(*arguments)


@lru_cache(maxsize=6)
def _cached(options: Options, hashes: tuple[str, ...]) -> Model:
    """`hashes` only keys the cache, so that a changed file is loaded again."""
    logger.info("Loading the model %s on %s", options.model, device_name())
    return load_model(options)
