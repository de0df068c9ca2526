"""Ratings whose differences are distances, such as a slider's: a linear mixed-effects model."""

from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tropelab.statistics import linear
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import Estimate, Tick
from tropelab.statistics.linear.ladder import estimate
from tropelab.statistics.outcome import Outcome
from tropelab.statistics.pairs import Pair
from tropelab.tables.ratings.scale import Scale

if TYPE_CHECKING:
    from tropelab.charts import Picture


class Continuous(Outcome):
    unit = "points"
    r_code = (files(linear) / "refit.R").read_text(encoding="utf-8")

    def fit(self, pair: Pair, tick: Tick) -> Estimate:
        return estimate(pair, tick)

    def method(self, formulas: list[str]) -> str:
        return (
            f"the linear mixed-effects model {' or '.join(formulas)}, fitted by REML to their "
            "ratings, with Satterthwaite degrees of freedom"
        )

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator["Picture"]:
        from tropelab.charts import Picture
        from tropelab.statistics.linear import plots

        contrasts = main.with_reference
        ends = ratings["rating"].isin([scale.low, scale.high]).mean()
        caption = f"Each system's ratings and their mean. {ends:.0%} lie at an end of the scale."
        if (
            not all(c.is_side_by_side and c.items == c.all_items for c in contrasts)
            or main.untested
        ):
            caption += " These means allow for neither who rated a system nor on which items."
        figure = plots.distributions_figure(ratings, main.systems, scale)
        yield Picture("distributions", "distributions", caption, figure)
        if contrasts:
            caption = (
                "Of the comparisons with the reference. Ratings on a bounded scale seldom leave "
                "normal residuals. The test compares means over many items and people, and holds "
                "its level in simulations with such ratings."
            )
            figure = plots.residuals_figure(np.concatenate([c.residuals for c in contrasts]))
            yield Picture("diagnostics", "residuals", caption, figure)


OUTCOME = Continuous()
