"""What a pilot study's ratings say about the spread to plan for."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import chdtri

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.stats.analyses import MAIN, analyze, included, of_finishers
from tropelab.analysis.stats.power import Pilot, Spread
from tropelab.analysis.stats.structure import GROUPS
from tropelab.errors import UserError


def pilot_of(data: Dataset) -> Pilot:
    ratings = included(data.ratings)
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
    return Pilot(source, candidates, spread, best, excluded, span, _doubt(ratings, spread))


def _doubt(ratings: pd.DataFrame, spread: Spread) -> float:
    """From the chi-square bound on the variance of the items' observed differences."""
    cells = ratings.groupby(["item", "system"], observed=True).size()
    df = ratings["item"].nunique() - 1
    noise = 2 * spread.residual**2 * float((1 / cells).mean())
    bound = (spread.item**2 + noise) * df / chdtri(df, 0.9) - noise
    return math.sqrt(bound) / spread.item


def _spread(ratings: pd.DataFrame, reference: str) -> Spread:
    model = analyze(MAIN, ratings, reference).model
    variances = {}
    for term, covariance in model.random.items():
        if term.slopes:
            variances[term.group] = float(np.diag(covariance)[1:].mean())
        elif term.cells:
            variances[term.group] = 2 * float(covariance[0, 0])
    if lacking := [group for group in GROUPS if group not in variances]:
        raise UserError(
            f"this pilot cannot show how the difference varies between {lacking[0]}s; that takes "
            f"several {lacking[0]}s, each with several ratings of each system"
        )
    item, participant = (max(math.sqrt(variances[group]), 1e-9) for group in GROUPS)
    return Spread(item, participant, float(model.residual_sd))
