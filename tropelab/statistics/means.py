"""Each system's plain mean, with an interval that allows for items and participants."""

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
    found = Numbers.of(mean, *error)
    return Mean(system, mean, max(found.ci_low, scale.low), min(found.ci_high, scale.high), count)
