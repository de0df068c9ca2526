"""What every model provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from tropelab.modelruns.interpreters.device import device
from tropelab.modelruns.interpreters.metaphor import Metaphor
from tropelab.modelruns.interpreters.options import Options

Parameter = float | Tensor


@dataclass(frozen=True)
class Words:
    """The words to score for each metaphor of a batch."""

    vocabulary: tuple[str, ...]
    index: Tensor  # [metaphor, word] into the vocabulary; -1 fills up a short row.

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Words":
        places: dict[str, int] = {}
        index = [[places.setdefault(word, len(places)) for word in row] for row in rows]
        width = max(map(len, index))
        padded = [row + [-1] * (width - len(row)) for row in index]
        return cls(tuple(places), torch.tensor(padded, device=device()))


@dataclass(frozen=True)
class Scores:
    values: Tensor  # [metaphor, word]: a log probability up to a constant, or a cosine.
    shift: Tensor | None = None  # How far the listener's belief moves along each word.


Scorer = Callable[..., Scores]


class Model(ABC):
    probabilistic = True
    batch_size = 32
    tunable: tuple[str, ...] = ()  # The options that `prepare`'s scorer takes.

    def __init__(self, options: Options) -> None:
        self.options = options
        self.provenance: dict[str, object] = {name: getattr(options, name) for name in self.tunable}

    def parameters(self) -> dict[str, float]:
        return {name: getattr(self.options, name) for name in self.tunable}

    def check(self, metaphor: Metaphor) -> None:  # noqa: B027
        """Raises Unreadable if the model can say nothing about this metaphor."""

    def knows(self, word: str) -> bool:
        """Whether the model can score this word."""
        return True

    @abstractmethod
    def propose(self, metaphors: Sequence[Metaphor]) -> Words:
        """The words that the model itself chooses among."""

    @abstractmethod
    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        """Does the work that no parameter affects, and returns the rest as a function."""
