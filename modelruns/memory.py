"""The models that a worker holds in memory."""

import gc
import logging
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

from modelruns.assets import locate
from tropelab.systems.backends.cache import digest
from tropelab.systems.backends.device import device_name
from tropelab.systems.base import Model, Options

logger = logging.getLogger(__name__)


def model_for(
    options: Options, file_hashes: Mapping[str, str], earlier: Mapping[str, Any]
) -> Model:
    """The model with these options, at the hub revisions of an `earlier` provenance."""
    files = {
        key: locate(options.assets()[key], name, file_hashes.get(key))
        for key, name in options.files().items()
    }
    model = _load(options.model_copy(update=files))
    pinned = {
        key: f"{name.partition('@')[0]}@{wanted}"
        for key, name in files.items()
        if not Path(name).is_absolute()
        and (wanted := earlier.get(f"{key}_revision"))
        and wanted != model.provenance.get(f"{key}_revision")
    }
    return _load(options.model_copy(update=files | pinned)) if pinned else model


def _load(options: Options) -> Model:
    paths = map(Path, options.files().values())
    hashes = tuple(digest(path) for path in paths if path.is_absolute())
    try:
        return _cached(options, hashes)
    except torch.OutOfMemoryError:
        _cached.cache_clear()
    gc.collect()
    return _cached(options, hashes)


@lru_cache(maxsize=6)
def _cached(options: Options, hashes: tuple[str, ...]) -> Model:
    """`hashes` only keys the cache, so that a changed file is loaded again."""
    logger.info("Loading the model %s on %s", options.model, device_name())
    return options.load()
