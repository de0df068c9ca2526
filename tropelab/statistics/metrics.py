"""How well an automatic score agrees with people."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tropelab.correlation import Values, correlations
from tropelab.statistics.contrasts import Interval
from tropelab.statistics.reliability import candidate_keys

RESAMPLES = 1000
FEWEST_ITEMS, FEWEST_SYSTEMS = 5, 3


@dataclass(frozen=True)
class Correlation:
    count: int  # Of candidates, or of systems.
    spearman: Interval | None = None
    pearson: Interval | None = None
    # The r of a perfect score with means that are this noisy: the root of their reliability.
    ceiling: float | None = None
    untested: str | None = None


@dataclass(frozen=True)
class Agreement:
    metric: str
    by_candidate: Correlation
    by_system: Correlation
    unscored: int  # Candidates that are left out for having no score.
    averaged: int  # Candidates whose rows have different scores.


def agreement(ratings: pd.DataFrame, metric: str, column: str) -> Agreement:
    """A system's means, of ratings and of scores, are over its candidates."""
    keys = candidate_keys(ratings)
    every = _candidates(ratings, keys, column)
    candidates = every.dropna(subset="score")
    of_systems = _candidates(ratings, list(dict.fromkeys([*keys, "system"])), column)
    of_systems = of_systems.dropna(subset="score")
    counts = len(every) - len(candidates), int((candidates["scores"] > 1).sum())
    if (
        "opponent" in ratings
        and (ratings.groupby("rating_id")[column].nunique(dropna=False) == 1).all()
    ):
        untested = Correlation(0, untested="it is the same for both sides of every choice")
        return Agreement(metric, untested, untested, 0, 0)
    items = pd.Index(candidates["item"].unique()).sort_values()
    if len(items) < FEWEST_ITEMS:
        reason = f"fewer than {FEWEST_ITEMS} items have scores"
        systems = Correlation(of_systems["system"].nunique(), untested=reason)
        return Agreement(metric, Correlation(len(candidates), untested=reason), systems, *counts)
    draws = np.random.default_rng(1).multinomial(
        len(items), [1 / len(items)] * len(items), RESAMPLES
    )
    draws = np.r_[np.ones((1, len(items))), draws]  # How often each item is taken; first, as it is.
    by_candidate = _by_candidate(candidates, items, draws)
    return Agreement(metric, by_candidate, _by_system(of_systems, items, draws), *counts)


def _candidates(ratings: pd.DataFrame, keys: list[str], column: str) -> pd.DataFrame:
    """`noise` is the variance that other raters would give a candidate's mean."""
    given = ratings.groupby([*keys, "participant"], observed=True)["rating"].mean()
    table = given.groupby(level=keys, observed=True).agg(["mean", "size", "var"])
    scores = ratings.groupby(keys, observed=True)[column].agg(score="mean", scores="nunique")
    spare = table["size"] - 1
    within = (table["var"] * spare).sum() / spare.sum() if spare.any() else np.nan
    return table.join(scores).assign(noise=within / table["size"]).reset_index()


def _by_candidate(table: pd.DataFrame, items: pd.Index, draws: np.ndarray) -> Correlation:
    x, y = (Values(table[name].to_numpy()) for name in ("score", "mean"))
    codes = items.get_indexer(pd.Index(table["item"]))
    found = np.array([correlations(x, y, taken[codes]) for taken in draws])
    return _summed_up(len(table), found, table["noise"].mean(), table["mean"].var())


def _by_system(table: pd.DataFrame, items: pd.Index, draws: np.ndarray) -> Correlation:
    if (count := table["system"].nunique()) < FEWEST_SYSTEMS:
        return Correlation(count, untested=f"it takes at least {FEWEST_SYSTEMS} systems")
    cells = table.assign(n=1).groupby(["item", "system"], observed=True)
    sums = cells[["score", "mean", "n"]].sum().unstack(fill_value=0).reindex(items, fill_value=0)
    scores, means, sizes = (draws @ sums[name].to_numpy(float) for name in ("score", "mean", "n"))
    found = [
        correlations(Values(x / np.maximum(n, 1)), Values(y / np.maximum(n, 1)), 1.0 * (n > 0))
        for x, y, n in zip(scores, means, sizes, strict=True)
    ]
    systems = table.groupby("system", observed=True)
    noise = (systems["noise"].mean() / systems.size()).mean()
    return _summed_up(count, np.array(found), noise, systems["mean"].mean().var())


def _summed_up(count: int, found: np.ndarray, noise: float, variance: float) -> Correlation:
    """`found` has the two correlations of the data, and then those of each resample."""
    if np.isnan(found[0]).any():
        return Correlation(count, untested="the scores or the mean ratings are all the same")
    ends = np.nanquantile(found[1:], [0.025, 0.975], axis=0)
    spearman, pearson = (Interval(*each) for each in np.c_[found[0], ends.T].clip(-1, 1).tolist())
    ceiling = None if np.isnan(noise) else float(max(1 - noise / variance, 0) ** 0.5)
    return Correlation(count, spearman, pearson, ceiling)
