"""The adjectives of a batch of metaphors, as one padded table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import torch
from torch import Tensor

from tropelab.systems.backends.device import device
from tropelab.systems.metaphor.phrases import Metaphor


@dataclass(frozen=True)
class Words:
    """The words to score for each metaphor of a batch."""

    vocabulary: tuple[str, ...]
    index: Tensor  # [metaphor, word] into the vocabulary; -1 is a gap.

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> Words:
        places: dict[str, int] = {}
        index = [[places.setdefault(word, len(places)) for word in row] for row in rows]
        width = max(map(len, index))
        padded = [[*row, *repeat(-1, width - len(row))] for row in index]
        return cls(tuple(places), torch.tensor(padded, device=device()))

    @classmethod
    def all_but_own(cls, vocabulary: tuple[str, ...], metaphors: Sequence[Metaphor]) -> Words:
        """Every word for every metaphor, except that "fiery" does not explain "fiery temper"."""
        lowered = list(enumerate(word.lower() for word in vocabulary))
        own = [(metaphor.source.lower(), metaphor.target.lower()) for metaphor in metaphors]
        index = [[-1 if word in pair else place for place, word in lowered] for pair in own]
        return cls(vocabulary, torch.tensor(index, device=device()))

    def rows(self) -> list[list[str]]:
        """The words themselves. A gap reads as the vocabulary's last, and its score is ignored."""
        return [[self.vocabulary[place] for place in row] for row in self.index.tolist()]

    def part(self, start: int, stop: int) -> Words:
        return Words(self.vocabulary, self.index[start:stop])
