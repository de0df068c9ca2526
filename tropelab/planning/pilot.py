"""What a pilot study's answers say about the spread to plan for."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import astuple
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.special import chdtri

from tropelab.errors import UserError
from tropelab.planning.pages import Pages
from tropelab.planning.power import Pilot, Spread
from tropelab.statistics.analyses import Recipe, analyze, included, of_finishers
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.outcome import outcome_named
from tropelab.statistics.pairs import GROUPS, by_system
from tropelab.tables.ratings.choices import EVEN

OF_CELLS = {by_system(group): group for group in GROUPS}
SOME_CIRCLES = 0.1  # Of pages whose choices follow no order. An empty choice can make one seem so.


def pilot_of(data: Dataset) -> Pilot:
    data = data.single()
    ratings, outcome = included(data.ratings), outcome_named(data.outcome)
    if ratings.empty:
        raise UserError("nobody in it is left after the exclusions")
    pages, best, leniency = _pages(ratings, outcome.response), None, 0.0
    if pages.is_chosen:
        spread, candidates = _spread_of_choices(ratings), 1
    else:
        if outcome.response == "scale":
            ratings = ratings.assign(rating=_as_ranked(ratings["rating"]))
        spread, leniency = _spread(ratings, data)
        candidates = round(ratings.groupby([*GROUPS, "system"], observed=True).size().median())
        if candidates > 1 and "rank" in ratings:
            with suppress(UserError):
                best, _ = _spread(ratings[ratings["rank"] == ratings["rank"].min()], data)
    page = "rating_id" if pages.response == "pair" else "item"
    each = ratings.groupby("participant", observed=True)[page].nunique()
    return Pilot(
        source=f"SIMULATED ratings of {data.title}" if data.simulated else data.title,
        candidates=candidates,
        spread=spread,
        with_one_candidate=best,
        excluded=1
        - ratings["participant"].nunique() / of_finishers(data.ratings)["participant"].nunique(),
        span=data.scale.high - data.scale.low,
        doubt=_doubt(ratings, spread),
        items_per_participant=round(each.median()),
        notes=data.notes,
        pages=pages,
        leniency=leniency,
    )


def _as_ranked(ratings: pd.Series) -> pd.Series:
    """An ordinal test weighs the points by their mean ranks, which are here turned into points.

    A small rise in log-odds moves a share in proportion to F (1 − F) across each threshold, where F
    is the share below it. That gives its effect on the mean point, and on the mean rank.
    """
    shares = ratings.value_counts(normalize=True).sort_index()
    if len(shares) < 2:
        return ratings
    ranks, below = shares.cumsum() - shares / 2, shares.cumsum().to_numpy()[:-1]
    moved = below * (1 - below)
    return ratings.map(ranks) * (np.diff(shares.index) @ moved) / (np.diff(ranks) @ moved)


def _pages(ratings: pd.DataFrame, response: str) -> Pages:
    pages = ratings.groupby(list(GROUPS), observed=True)
    shown = round(pages["system"].nunique().median())
    if "opponent" in ratings and shown > 2:
        response = _way_of_choosing(ratings, shown)
        shown = 2 if response == "pair" else shown
    return Pages(response, ratings["system"].nunique(), shown)


def _way_of_choosing(ratings: pd.DataFrame, shown: int) -> str:
    """Where people meet several systems of an item, only separate pairs can go in a circle."""
    scores = ratings.groupby([*GROUPS, "system"], observed=True)["rating"].transform("mean")
    leads = 2 * scores - scores.groupby(ratings["rating_id"]).transform("sum")
    is_at_odds = np.sign(leads.round(6)) != np.sign(ratings["rating"] - EVEN)
    pages = is_at_odds.groupby([ratings[group] for group in GROUPS], observed=True)
    if pages.any().mean() > SOME_CIRCLES:
        return "pair"
    choices = ratings.groupby(list(GROUPS), observed=True)["rating_id"].nunique().median()
    ways = {2 * shown - 3: "best_worst", math.comb(shown, 2): "ranking"}
    return ways.get(round(choices), "pair")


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


def _spread(ratings: pd.DataFrame, data: Dataset) -> tuple[Spread, float]:
    """In points, from the mean variances of the comparisons with the reference; and the SD of
    people's leniency."""
    recipe = Recipe(outcome_named("continuous"), data.scale, is_every_pair=False)
    variances = defaultdict(list)
    for contrast in analyze(ratings, data.reference, recipe).with_reference:
        for group, term, sd, _ in map(astuple, contrast.model.variance_components):
            if group in OF_CELLS:  # A difference of two independent effects has twice the variance.
                variances[OF_CELLS[group]].append(2 * sd**2)
            elif group == "residual" or term == contrast.label:
                variances[group].append(sd**2)
            elif group == "participant":
                variances["leniency"].append(sd**2)
    for group in GROUPS:
        if group not in variances:
            raise _too_small(group, "ratings of each system")
    sds = [max(math.sqrt(fmean(variances[g])), 1e-9) for g in (*GROUPS, "residual")]
    return Spread(*sds), math.sqrt(fmean(variances["leniency"] or [0]))


def _spread_of_choices(ratings: pd.DataFrame) -> Spread:
    """In percentage points, for two systems that are about even.

    A group's share of the variance is the correlation between two choices of the same pair of
    systems that have that item, or that participant, and not the other.
    """
    rows = ratings[ratings["system"].cat.codes < _codes_of_opponents(ratings)]
    pair = ["system", "opponent"]
    rows = rows.assign(
        off=rows["rating"] - rows.groupby(pair, observed=True)["rating"].transform("mean")
    )

    def products(keys: list[str]) -> np.ndarray:
        """The sum of products within these cells, and their number."""
        cells = rows.groupby([*pair, *keys], observed=True)["off"]
        return np.array([(cells.sum() ** 2).sum(), (cells.size() ** 2).sum()])

    if not (variance := (rows["off"] ** 2).mean()):
        raise UserError("this pilot's choices do not vary")
    shares = []
    for group in GROUPS:
        total, count = products([group]) - products(list(GROUPS))
        if not count:
            raise _too_small(group, "choices between the same two systems")
        shares.append(np.clip(total / count / variance, 1e-9, 0.95))
    even = EVEN**2 * (rows["rating"] != EVEN).mean()
    # A spread's residual is that of one of two ratings, and a choice stands for both.
    return Spread(*(math.sqrt(even * each) for each in (*shares, max(1 - sum(shares), 0.01) / 2)))


def _codes_of_opponents(ratings: pd.DataFrame) -> pd.Series:
    return ratings["opponent"].cat.set_categories(ratings["system"].cat.categories).cat.codes


def _too_small(group: str, answers: str) -> UserError:
    return UserError(
        f"this pilot cannot show how the difference varies between {group}s; that takes "
        f"several {group}s, each with several {answers}"
    )
