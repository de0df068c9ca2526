"""Ratings whose differences are distances, such as a slider's: a linear mixed-effects model."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files

import numpy as np
import pandas as pd

from tropelab.statistics import linear
from tropelab.statistics.estimates import Fitter, Tick
from tropelab.statistics.outcome import Outcome
from tropelab.tables.ratings.scale import Scale
lazy from tropelab.charts import Picture
lazy from tropelab.statistics.analyses import Analysis
lazy from tropelab.statistics.linear import plots
lazy from tropelab.statistics.linear.ladder import estimate


class Continuous(Outcome):
    response = "slider"
    fits_each_pair = True
    r_code = (files(linear) / "refit.R").read_text(encoding="utf-8")

    def fitter(self, ratings: pd.DataFrame, covariates: Sequence[str], tick: Tick) -> Fitter:
        return partial(estimate, covariates=covariates, tick=tick)

    def method(self) -> str:
        return (
            "a linear mixed-effects model of those two systems' ratings, fitted by REML, with "
            "Satterthwaite degrees of freedom"
        )

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator[Picture]:
        contrasts = main.with_reference
        ends = ratings["rating"].isin([scale.low, scale.high]).mean()
        caption = f"Each system's ratings and their mean. {ends:.0%} lie at an end of the scale."
        if (
            not all(c.is_side_by_side and c.items == c.all_items for c in contrasts)
            or main.untested
        ):
            caption += " These means allow for neither who rated a system nor on which items."
        figure = plots.distributions_figure(ratings, main.ranked, scale)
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
