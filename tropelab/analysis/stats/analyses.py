"""From a table of ratings to the analyses that a report shows."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tropelab.analysis.stats.fit import Fit, fit
from tropelab.analysis.stats.structure import Unanswerable, choose, formula
from tropelab.tables.ratings import UNFINISHED

RANK_NAMES = {1: "best", 2: "second_best"}


@dataclass(frozen=True)
class Contrast:
    """How much higher `system` is rated than `reference`."""

    system: str
    reference: str
    estimate: float
    se: float
    df: float
    t: float
    p: float
    p_holm: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Analysis:
    name: str
    formula: str
    ratings: int
    participants: int
    items: int
    singular: bool
    converged: bool
    contrasts: list[Contrast]
    notes: list[str]


def included(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["exclusion_reason"] == ""]


def count(ratings: pd.DataFrame) -> int:
    """A shared candidate has a row for each system, and counts once."""
    return ratings["rating_id"].nunique()


def subsets(ratings: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    main = included(ratings)
    yield "combined", main
    if "rank" in main and main["rank"].nunique() > 1:
        for rank in sorted(main["rank"].unique()):
            yield RANK_NAMES.get(rank, f"rank_{rank}"), main[main["rank"] == rank]
    finished = ratings[ratings["exclusion_reason"] != UNFINISHED]
    if len(finished) > len(main):
        yield "combined_without_exclusions", finished


def analyze(name: str, ratings: pd.DataFrame, reference: str) -> Analysis:
    if ratings.empty:
        raise Unanswerable("no participant has both finished and passed the checks")
    structure, notes = choose(ratings)
    others = sorted(set(ratings["system"].unique()) - {reference})
    if len(others) == ratings["system"].nunique():
        raise Unanswerable(f"the reference system, {reference}, has no ratings here")
    if (ratings.groupby("system", observed=True)["rating"].nunique() == 1).all():
        raise Unanswerable("each system's ratings are all the same, so their spread is unknown")
    model = fit(ratings, [reference, *others], structure)
    return Analysis(
        name,
        formula(structure),
        count(ratings),
        ratings["participant"].nunique(),
        ratings["item"].nunique(),
        model.singular,
        model.converged,
        _contrasts(model, reference, others),
        notes,
    )


def _contrasts(model: Fit, reference: str, others: list[str]) -> list[Contrast]:
    t = model.estimates / model.errors
    p = 2 * stats.t.sf(abs(t), model.df)
    margin = stats.t.isf(0.025, model.df) * model.errors
    columns = (model.estimates, model.errors, model.df, t, p, multipletests(p, method="holm")[1])
    rows = zip(*columns, model.estimates - margin, model.estimates + margin, strict=True)
    return [Contrast(s, reference, *map(float, row)) for s, row in zip(others, rows, strict=True)]
