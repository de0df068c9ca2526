"""What a pilot study's ratings say about the spread to plan for."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import astuple
from statistics import fmean

import pandas as pd
from scipy.special import chdtri

from tropelab.errors import UserError
from tropelab.planning.power import Pilot, Spread
from tropelab.statistics.analyses import analyze, included, of_finishers
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.linear.ladder import estimate
from tropelab.statistics.pairs import GROUPS, by_system

OF_CELLS = {by_system(group): group for group in GROUPS}


def pilot_of(data: Dataset) -> Pilot:
    ratings = included(data.single().ratings)
    spread = _spread(ratings, data.reference)
    pages = ratings.groupby([*GROUPS, "system"], observed=True).size()
    candidates = round(pages.median())
    best = None
    if candidates > 1 and "rank" in ratings:
        with suppress(UserError):
            best = _spread(ratings[ratings["rank"] == ratings["rank"].min()], data.reference)
    finished = of_finishers(data.ratings)["participant"].nunique()
    excluded = 1 - ratings["participant"].nunique() / finished
    source = f"SIMULATED ratings of {data.title}" if data.simulated else data.title
    span = data.scale.high - data.scale.low
    each = round(ratings.groupby("participant", observed=True)["item"].nunique().median())
    comparisons = math.comb(ratings["system"].nunique(), 2)
    doubt = _doubt(ratings, spread)
    return Pilot(
        source, candidates, spread, best, excluded, span, doubt, each, comparisons, data.notes
    )


def _doubt(ratings: pd.DataFrame, spread: Spread) -> float:
    """The one-sided 90% bound on the SD between items, as a multiple of its estimate.

    An item's observed difference has the variance SD_item² + noise, whose estimate v follows
    χ²(df) / df times the truth. So the truth is below v · df / χ²₀.₁(df) nine times in ten.
    """
    cells = ratings.groupby(["item", "system"], observed=True).size()
    df = ratings["item"].nunique() - 1
    noise = 2 * spread.residual**2 * float((1 / cells).mean())
    bound = (spread.item**2 + noise) * df / chdtri(df, 0.9) - noise
    return math.sqrt(bound) / spread.item


def _spread(ratings: pd.DataFrame, reference: str) -> Spread:
    """From the mean variances of the comparisons with the reference."""
    variances = defaultdict(list)
    for contrast in analyze(ratings, reference, estimate).with_reference:
        for group, term, sd, _ in map(astuple, contrast.model.variance_components):
            if group in OF_CELLS:  # A difference of two independent effects has twice the variance.
                variances[OF_CELLS[group]].append(2 * sd**2)
            elif group == "residual" or term == contrast.label:
                variances[group].append(sd**2)
    if lacking := [group for group in GROUPS if group not in variances]:
        raise UserError(
            f"this pilot cannot show how the difference varies between {lacking[0]}s; that takes "
            f"several {lacking[0]}s, each with several ratings of each system"
        )
    return Spread(*(max(math.sqrt(fmean(variances[g])), 1e-9) for g in (*GROUPS, "residual")))
