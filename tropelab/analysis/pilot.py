"""What a pilot study's ratings say about the spread to plan for."""

import math

import numpy as np
import pandas as pd

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.stats.analyses import MAIN, analyze, included
from tropelab.analysis.stats.power import Pilot, Spread
from tropelab.analysis.stats.structure import GROUPS
from tropelab.errors import UserError
from tropelab.tables.ratings import UNFINISHED


def pilot_of(data: Dataset) -> Pilot:
    ratings = included(data.ratings)
    spread = _spread(ratings, data.reference)
    pages = ratings.groupby([*GROUPS, "system"], observed=True).size()
    candidates = round(pages.median())
    best = None
    if candidates > 1 and "rank" in ratings:
        best = _spread(ratings[ratings["rank"] == ratings["rank"].min()], data.reference)
    finished = data.ratings[data.ratings["exclusion_reason"] != UNFINISHED]["participant"].nunique()
    excluded = 1 - ratings["participant"].nunique() / finished
    source = f"SIMULATED ratings of {data.title}" if data.simulated else data.title
    return Pilot(source, candidates, spread, best, excluded)


def _spread(ratings: pd.DataFrame, reference: str) -> Spread:
    model = analyze(MAIN, ratings, reference).model
    for group in GROUPS:
        systems = ratings.groupby(group, observed=True)["system"].nunique()
        if (systems > 1).sum() < 2:
            raise UserError(f"a pilot needs at least two {group}s that each meet several systems")
    variances = dict.fromkeys(GROUPS, 0.0)
    for term, covariance in model.random.items():
        if term.slopes:
            variances[term.group] = float(np.diag(covariance)[1:].mean())
        elif term.cells:
            variances[term.group] = 2 * float(covariance[0, 0])
    item, participant = (math.sqrt(variances[group]) for group in GROUPS)
    return Spread(item, participant, float(model.residual_sd))
