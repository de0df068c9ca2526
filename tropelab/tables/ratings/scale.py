"""The scale that ratings lie on."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

from tropelab.errors import UserError

RULE = "a scale is the lowest possible rating, then the highest"
MOST_POINTS = 21  # Of a scale that is analysed as ordinal.
SMALL_SCALE = 10  # Ratings that never exceed it are not from sliders of 0 to 100.


@dataclass(frozen=True)
class Scale:
    low: float = 0
    high: float = 100

    def __post_init__(self) -> None:
        if not -1e9 <= self.low < self.high <= 1e9:
            raise UserError(RULE)

    @classmethod
    def between(cls, ends: Sequence[object]) -> Scale:
        numbers = [float(end) for end in ends if isinstance(end, Real)]
        if not len(ends) == len(numbers) == 2:
            raise UserError(RULE)
        return cls(*numbers)


def apparent_scale(ratings: Iterable[float]) -> Scale:
    """For ratings whose scale was not given."""
    values = set(ratings)
    if len(values) > 1 and max(values) <= SMALL_SCALE:
        return Scale(math.floor(min(values)), math.ceil(max(values)))
    return Scale()


def apparent_points(ratings: Iterable[float]) -> Scale:
    """Likewise, for whole points. They start from 1, unless someone gave less."""
    values = set(ratings)
    return Scale(
        low := min(*values, 1) if max(values) <= MOST_POINTS else min(values), max(*values, low + 1)
    )


def strays(ratings: Iterable[float]) -> list[float]:
    """The values far above a small scale that holds most ratings, such as 99 for "no answer"."""
    counts = Counter(ratings)
    values, below = sorted(counts), 0
    for place, (value, following) in enumerate(pairwise(values), 1):
        below += counts[value]
        if place < 2 or value > SMALL_SCALE:
            continue
        share, above = below / counts.total(), values[place:]
        are_few_codes = len(above) <= 3 and following - value >= max(value - values[0], 4)
        are_another_scale = following > SMALL_SCALE and above[-1] >= 2 * SMALL_SCALE
        if (are_few_codes and share > 0.6) or (are_another_scale and share >= 0.75):
            return above
    return []
