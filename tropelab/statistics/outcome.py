"""What a way of analysing answers must give. Contrasts, adjustment and the report are shared."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

import pandas as pd

from tropelab.statistics import outcomes
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import Estimate, Tick
from tropelab.statistics.pairs import Pair
from tropelab.tables.ratings.scale import Scale

if TYPE_CHECKING:
    from tropelab.charts import Picture


class Outcome(ABC):
    unit: str  # Of a difference, in the plural.
    # R code that defines refit(formula, data), which gives the difference, its SE and its df.
    r_code: str

    @abstractmethod
    def fit(self, pair: Pair, tick: Tick) -> Estimate:
        """Raises Unanswerable, with the reason, if these ratings allow no test."""

    @abstractmethod
    def method(self, formulas: list[str]) -> str:
        """What follows "We compared the two systems with" in the methods paragraph."""

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator["Picture"]:
        """Its own figures, for the report's sections "distributions" and "diagnostics"."""
        yield from ()


def outcome_named(name: str) -> Outcome:
    return import_module(f"{outcomes.__name__}.{name}").OUTCOME
