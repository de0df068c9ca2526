"""Each system's plain mean, with an interval that allows for items and participants."""

import math
from dataclasses import dataclass

import pandas as pd

from tropelab.statistics.clusters import Clusters
from tropelab.statistics.contrasts import Numbers
from tropelab.statistics.pairs import Unanswerable
from tropelab.tables.ratings.scale import Scale


@dataclass(frozen=True)
class Mean:
    system: str
    mean: float
    ci_low: float | None  # None if its answers cannot show their spread.
    ci_high: float | None
    ratings: int


def mean_of(system: str, rows: pd.DataFrame, scale: Scale) -> Mean:
    values = rows["rating"].to_numpy(float)
    mean, count = float(values.mean()), len(values)
    try:
        error = Clusters(rows).error_of_mean(values)
    except Unanswerable:
        return Mean(system, mean, None, None, count)
    plain = Numbers.of(mean, *error)
    low, high = _wilson(mean, plain.ci_high - mean, scale)
    low, high = min(low, plain.ci_low), max(high, plain.ci_high)
    return Mean(system, mean, max(low, scale.low), min(high, scale.high), count)


def _wilson(mean: float, reach: float, scale: Scale) -> tuple[float, float]:
    """Wilson's (1927) interval, for the number of independent answers that gives this reach.

    Answers near an end of the scale vary less than they would if the true mean lay further in, so
    the mean ± the reach is too short on that side.
    """
    pull = reach**2 / ((mean - scale.low) * (scale.high - mean))  # t² / n
    centre = mean + pull * (scale.low + scale.high) / 2
    half = math.hypot(reach, pull * (scale.high - scale.low) / 2)
    return (centre - half) / (1 + pull), (centre + half) / (1 + pull)
