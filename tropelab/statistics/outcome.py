"""What a way of analysing answers must give. Contrasts, adjustment and the report are shared."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib import import_module

import pandas as pd

from tropelab.statistics import outcomes
from tropelab.statistics.estimates import Fitter, Tick
from tropelab.statistics.pairs import Pair
from tropelab.tables.ratings.scale import Scale
lazy from tropelab.charts import Picture
lazy from tropelab.statistics.analyses import Analysis


class Outcome(ABC):
    response: str  # Its name in JSON.
    unit = "points"  # Of a difference in a finding, in the plural.
    model_unit = ""  # Of the model's own estimates, if that is another.
    noun = "rating"  # One answer.
    has_sides = False  # An answer is between two systems, and is stored as a rating of each.
    size_heading = "Difference"
    mean_heading, mean_sign = "Mean", ""
    higher, lower = "rated higher", "rated lower"
    fits_each_pair = False  # Then several pairs are fitted at once, in threads.
    # R code that defines refit(formula, data, all), which gives the difference, its SE and its df.
    # `data` has the pair's ratings, and `all` the whole analysis's.
    r_code: str

    @abstractmethod
    def fitter(self, ratings: pd.DataFrame, covariates: Sequence[str], tick: Tick) -> Fitter:
        """For any two systems of these ratings. It raises Unanswerable if they allow no test."""

    @abstractmethod
    def method(self) -> str:
        """What follows "We compared the two systems with" in the methods paragraph."""

    def prepared(self, ratings: pd.DataFrame, covariates: Sequence[str]) -> pd.DataFrame:
        """The ratings as its models take them."""
        return ratings

    def pair(self, reference: str, system: str, first: pd.DataFrame, second: pd.DataFrame) -> Pair:
        """From all of those two systems' ratings."""
        return Pair.of(reference, system, first, second)

    def in_points(self, difference: float) -> float:
        """From a difference between two systems' mean ratings."""
        return difference

    def shown(self, size: float, places: int) -> str:
        """A difference in points, for a table."""
        return f"{size:z.{places}f}"

    def lead(
        self, system: str, reference: str, size: float, places: int, scale: Scale | None
    ) -> str:
        """A clear difference, as the start of a sentence. A scale that was not given is None."""
        side = "higher" if size > 0 else "lower"
        return f"{system} was rated {abs(size):.{places}f} {self.unit} {side} than {reference}"

    def gap(self, system: str, size: float, places: int) -> str:
        """One that is not clear, for a parenthesis."""
        return f"{size:+z.{places}f} {self.unit}"

    def as_given(self, system: str, reference: str, difference: float, places: int) -> str:
        """A difference of plain means, as a clause."""
        gap = self.gap(system, difference, places)
        return f"the plain mean of {system}, less that of {reference}, is {gap}"

    def how_counted(self, ratings: pd.DataFrame) -> list[str]:
        """Sentences without which a number about these answers would be misread."""
        return []

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator[Picture]:
        """Its own figures, for the report's sections "distributions" and "diagnostics"."""
        yield from ()


def outcome_named(name: str) -> Outcome:
    return import_module(f"{outcomes.__name__}.{name}").OUTCOME
