"""A model that reads an item as a metaphor, and ranks adjectives for it."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import torch
from torch import Tensor

from tropelab.errors import quote
from tropelab.systems.backends.device import device_name, in_batches, scaled
from tropelab.systems.base import Candidate, Model, Options, Reading, Score, Unreadable
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.words import Words
from tropelab.tables.items import ItemRow

Parameter = float | Tensor


@dataclass(frozen=True)
class Scores:
    values: Tensor  # [metaphor, word]: a log probability up to a constant, or a cosine.
    shift: Tensor | None = None  # How far the listener's belief moves along each word.


Scorer = Callable[..., Scores]


class Ranker(Model, ABC):
    probabilistic = True
    halves_are_probabilistic = True
    batch_size = 32
    tunable: tuple[str, ...] = ()  # The options that `prepare`'s scorer takes.

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.record(*self.tunable)

    @property
    def unit(self) -> str:
        return "probability" if self.probabilistic else "cosine"

    @property
    def device(self) -> str:
        return device_name()

    def parameters(self) -> dict[str, float]:
        return {name: getattr(self.options, name) for name in self.tunable}

    def check(self, metaphor: Metaphor) -> None:
        """Raises Unreadable if the model can say nothing about this metaphor."""

    def knows(self, word: str) -> bool:
        """Whether the model can score this word."""
        return True

    def halves(self, metaphors: Sequence[Metaphor], words: Words) -> tuple[Tensor, Tensor] | None:
        """The words' values for the target alone and for the source alone, as controls."""
        return None

    @abstractmethod
    def choices(self, metaphors: Sequence[Metaphor]) -> Words:
        """The words that the model itself chooses among."""

    @abstractmethod
    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        """Does the work that no parameter affects, and returns the rest as a function."""

    def admit(self, item: ItemRow) -> Metaphor | Unreadable:
        """The item as a metaphor that the model can read, or else why it is none."""
        try:
            metaphor = Metaphor.read(item.text, item.target, item.source)
            self.check(metaphor)
        except Unreadable as problem:
            return problem.with_traceback(None)
        return metaphor

    def propose(self, items: Sequence[ItemRow], top: int) -> Iterator[Reading]:
        admitted = [self.admit(item) for item in items]
        metaphors = [each for each in admitted if isinstance(each, Metaphor)]
        batches = in_batches(partial(self.rank, top), metaphors, scaled(self.batch_size))
        readings = chain.from_iterable(batches)
        for item, each in zip(items, admitted, strict=True):
            yield (
                next(readings) if isinstance(each, Metaphor) else Reading(item.text, (), str(each))
            )

    def score(self, pairs: Sequence[tuple[ItemRow, str]]) -> Iterator[Score]:
        """The values of `Scores`, which do not depend on what else is scored."""
        admitted = {item: self.admit(item) for item in {item for item, _ in pairs}}
        found: dict[tuple[Metaphor | Unreadable, str], Score] = {}
        wanted: dict[Metaphor, list[str]] = defaultdict(list)
        for item, word in dict.fromkeys(pairs):
            if isinstance(metaphor := admitted[item], Unreadable):
                found[metaphor, word] = Score(problem=str(metaphor))
            elif not self.knows(word):
                found[metaphor, word] = Score(problem=f"the model cannot score {quote(word)}")
            else:
                wanted[metaphor].append(word)
        # Rows of a batch are filled up to the longest, so those of like length go together.
        rows = sorted(wanted.items(), key=lambda row: len(row[1]))
        for scores in in_batches(self._score, rows, scaled(self.batch_size)):
            found.update(scores)
        return (found[admitted[item], word] for item, word in pairs)

    def _scores(self, metaphors: Sequence[Metaphor], words: Words) -> Scores:
        with torch.no_grad():
            return self.prepare(metaphors, words)(**self.parameters())

    def _score(self, rows: Sequence[tuple[Metaphor, list[str]]]) -> list[tuple[tuple, Score]]:
        metaphors, words = zip(*rows, strict=True)
        values = self._scores(metaphors, Words.of(words)).values.tolist()
        return [
            ((metaphor, word), Score(value))
            for (metaphor, row), scores in zip(rows, values, strict=True)
            for word, value in zip(row, scores, strict=False)
        ]

    def rank(self, top: int, metaphors: Sequence[Metaphor]) -> list[Reading]:
        words = self.choices(metaphors)
        scores = self._scores(metaphors, words)
        values = scores.values.double().masked_fill(words.index < 0, -math.inf)
        # Rounding keeps equal words in order, whatever the batch's shape does to the last bits.
        order = values.round(decimals=9).argsort(descending=True, stable=True)[:, :top]
        columns = [words.index, values.softmax(dim=-1) if self.probabilistic else values]
        if scores.shift is not None:
            columns.append(scores.shift)
        readings = []
        rows = (column.gather(-1, order).tolist() for column in columns)
        for metaphor, *row in zip(metaphors, *rows, strict=True):
            best = [
                Candidate(words.vocabulary[index], *numbers)
                for index, *numbers in zip(*row, strict=True)
                if index >= 0
            ]
            readings.append(
                Reading(metaphor.text, best, "" if best else "no adjective is left for it")
            )
        return readings


def admit_all(
    models: Sequence[Ranker], items: Sequence[ItemRow]
) -> tuple[dict[ItemRow, Metaphor], dict[str, str]]:
    """The items that every model can read, and why the others are left out."""
    admitted, skipped = {}, {}
    for item in items:
        found = [model.admit(item) for model in models]
        if problems := [each for each in found if isinstance(each, Unreadable)]:
            skipped[item.text] = str(problems[0])
        else:
            admitted[item] = Metaphor.read(item.text, item.target, item.source)
    return admitted, skipped
