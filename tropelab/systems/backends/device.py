"""Where the models compute, and how much at a time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import torch

from tropelab.errors import UserError

T = TypeVar("T")
R = TypeVar("R")

logger = logging.getLogger(__name__)


@cache
def device() -> torch.device:
    """CUDA when there is one. Nothing calls this at import, so it cannot precede a fork."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_name() -> str:
    return torch.cuda.get_device_name() if device().type == "cuda" else "cpu"


def scaled(size: int) -> int:
    """A batch size that suits a CPU's cache, enlarged for a GPU."""
    return size * 64 if device().type == "cuda" else size


def in_batches(work: Callable[[Sequence[T]], R], things: Sequence[T], size: int) -> Iterator[R]:
    """Calls `work` on slices of `things`, halving their size whenever memory runs out."""
    start = 0
    while start < len(things):
        batch = things[start : start + size]
        try:
            result = work(batch)
        except (RuntimeError, MemoryError) as error:
            if not _out_of_memory(error):
                raise
            if len(batch) == 1:
                raise UserError(f"{device_name()} has too little memory for this model") from error
            size = len(batch) // 2
            logger.warning("Out of memory; going on with batches of %d", size)
        else:
            start += len(batch)
            yield result


def _out_of_memory(error: Exception) -> bool:
    # CUDA's allocator has an exception class of its own; the CPU's has only its message.
    typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return typed or "DefaultCPUAllocator" in str(error)
