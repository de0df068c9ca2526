"""Ratings on a scale whose points are only ordered: a cumulative logit mixed model."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np
import pandas as pd

from tropelab.statistics import logit
from tropelab.statistics.estimates import Estimate, Fitter, Tick
from tropelab.statistics.logit.effects import Term
from tropelab.statistics.logit.joint import NO_FIT, Joint, Layout, observed, rivals
from tropelab.statistics.logit.laplace import NoFit
from tropelab.statistics.outcome import Outcome
from tropelab.statistics.pairs import GROUPS, Pair, by_system
from tropelab.tables.ratings.scale import Scale
lazy from tropelab.charts import Picture
lazy from tropelab.statistics.analyses import Analysis
lazy from tropelab.statistics.logit.plots import points_figure

KEPT = 200  # Models. The shared one is asked for again and again.
APART = (
    "One system's ratings all lie at or above the other's, so their log-odds have no finite "
    "estimate, and the test is of the observed difference, less any covariates."
)


class Ordinal(Outcome):
    response = "scale"
    model_unit = "log-odds"
    r_code = (files(logit) / "refit.R").read_text(encoding="utf-8")

    def fitter(self, ratings: pd.DataFrame, covariates: Sequence[str], tick: Tick) -> Fitter:
        """The systems that have every item share one model. Any other pair has its own."""
        counts, items = (
            ratings.groupby("system", observed=True)["item"].nunique(),
            ratings["item"].nunique(),
        )
        complete = tuple(counts.index[counts == items])

        @lru_cache(KEPT)
        def company(common: frozenset, names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
            ends = _rows(ratings, common, names).groupby("system", observed=True)["rating"]
            return rivals(
                list(map(str, ends.groups)),
                np.greater.outer(*map(np.array, (ends.max(), ends.min()))),
            )

        @lru_cache(KEPT)
        def joint(common: frozenset, names: tuple[str, ...]) -> Joint | None:
            try:
                return Joint(_layout(_rows(ratings, common, names), names), covariates, tick)
            except NoFit:
                return None

        def fit(pair: Pair) -> Estimate:
            pair.require_enough()
            common = frozenset(pair.rows["item"].unique())
            names: tuple[str, ...] = pair.reference, pair.system
            if pair.common_items == items:
                names = complete
            if pair.system not in (names := company(common, names)[pair.reference]):
                return observed(pair, covariates, APART)
            if (found := joint(common, names)) is None:
                return observed(pair, covariates, NO_FIT)
            middle = (found.strengths[pair.system] + found.strengths[pair.reference]) / 2

            def in_points(lead: float) -> float:
                return found.expected(middle + lead / 2) - found.expected(middle - lead / 2)

            return found.estimate(pair, found.model, in_points, lambda: observed(pair, covariates))

        return fit

    def method(self) -> str:
        return (
            "a cumulative logit mixed model, fitted by Laplace's approximation, and a t-test whose "
            "standard error is robust to any dependence within items and participants. A "
            "difference in points is the one that the model expects, over items and participants"
        )

    def lead(
        self, system: str, reference: str, size: float, places: int, scale: Scale | None
    ) -> str:
        told = super().lead(system, reference, size, places, scale)
        return f"{told} on the {scale.high - scale.low + 1:g}-point scale" if scale else told

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator[Picture]:
        caption = "The share of each system's ratings at each point of the scale."
        used = set(ratings["rating"].unique())
        if unused := [p for p in range(int(scale.low), int(scale.high) + 1) if p not in used]:
            caption += f" Nobody chose {' or '.join(map(str, unused))}."
        figure = points_figure(ratings, main.ranked, scale)
        yield Picture("distributions", "distributions", caption, figure)


def _rows(ratings: pd.DataFrame, items: frozenset, names: tuple[str, ...]) -> pd.DataFrame:
    return ratings[ratings["item"].isin(items) & ratings["system"].isin(names)]


def _layout(rows: pd.DataFrame, names: tuple[str, ...]) -> Layout:
    codes = pd.Index(names).get_indexer(pd.Index(rows["system"]))[:, None]
    terms = [Term(group, group, 0 * codes) for group in GROUPS]
    terms += [Term(by_system(group), group, codes) for group in GROUPS]
    columns, values = np.eye(len(names))[codes.ravel()], rows["rating"].to_numpy(float)
    return Layout(rows, list(names), columns, values, terms, "rating ~ system", [])


OUTCOME = Ordinal()
