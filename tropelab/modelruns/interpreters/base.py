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
    index: Tensor  # [metaphor, word] into the vocabulary; -1 is a gap.

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Words":
        places: dict[str, int] = {}
        index = [[places.setdefault(word, len(places)) for word in row] for row in rows]
        width = max(map(len, index))
        padded = [row + [-1] * (width - len(row)) for row in index]
        return cls(tuple(places), torch.tensor(padded, device=device()))

    @classmethod
    def all_but_own(cls, vocabulary: tuple[str, ...], metaphors: Sequence[Metaphor]) -> "Words":
        """Every word for every metaphor, except that "fiery" does not explain "fiery temper"."""
        lowered = list(enumerate(word.lower() for word in vocabulary))
        own = [(metaphor.source.lower(), metaphor.target.lower()) for metaphor in metaphors]
        index = [[-1 if word in pair else place for place, word in lowered] for pair in own]
        return cls(vocabulary, torch.tensor(index, device=device()))

    def rows(self) -> list[list[str]]:
        """The words themselves. A gap reads as the vocabulary's last, and its score is ignored."""
        return [[self.vocabulary[place] for place in row] for row in self.index.tolist()]

    def part(self, start: int, stop: int) -> "Words":
        return Words(self.vocabulary, self.index[start:stop])


@dataclass(frozen=True)
class Scores:
    values: Tensor  # [metaphor, word]: a log probability up to a constant, or a cosine.
    shift: Tensor | None = None  # How far the listener's belief moves along each word.


Scorer = Callable[..., Scores]


class Model(ABC):
    probabilistic = True
    halves_are_probabilistic = True
    batch_size = 32
    tunable: tuple[str, ...] = ()  # The options that `prepare`'s scorer takes.

    def __init__(self, options: Options) -> None:
        self.options = options
        self.provenance: dict[str, object] = {}
        self.record(*self.tunable)

    def record(self, *names: str) -> None:
        """Notes options that the answers depend on."""
        self.provenance |= {name: getattr(self.options, name) for name in names}

    def parameters(self) -> dict[str, float]:
        return {name: getattr(self.options, name) for name in self.tunable}

    def check(self, metaphor: Metaphor) -> None:  # noqa: B027
        """Raises Unreadable if the model can say nothing about this metaphor."""

    def knows(self, word: str) -> bool:
        """Whether the model can score this word."""
        return True

    def halves(self, metaphors: Sequence[Metaphor], words: Words) -> tuple[Tensor, Tensor] | None:
        """The words' values for the target alone and for the source alone, as controls."""
        return None

    @abstractmethod
    def propose(self, metaphors: Sequence[Metaphor]) -> Words:
        """The words that the model itself chooses among."""

    @abstractmethod
    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        """Does the work that no parameter affects, and returns the rest as a function."""
