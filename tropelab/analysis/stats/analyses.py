"""From a table of ratings to the analyses that a report shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from statsmodels.stats.multitest import multipletests

from tropelab.analysis.stats.crosscheck import Robust, cluster_robust
from tropelab.analysis.stats.fit import Fit, NotConverged, fit
from tropelab.analysis.stats.structure import (
    GROUPS,
    Structure,
    Unanswerable,
    choose,
    formula,
    simplified,
)
from tropelab.tables.ratings import UNFINISHED

MAIN, EVERYONE = "combined", "combined_without_exclusions"
RANK_NAMES = {1: "best", 2: "second_best"}
ALPHA = 0.05
MOST_RANKS = 20
MOST_SYSTEMS = 100
NUMBERS = ("estimate", "se", "df", "t", "p", "p_holm", "ci_low", "ci_high")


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
    p_holm: float  # Adjusted over all pairs of systems in this analysis.
    ci_low: float
    ci_high: float
    robust: Robust | None
    # Only where the model gives all systems one spread. If theirs differ, its p is too small.
    p_robust_holm: float | None
    clear: bool  # Significant after adjustment, and by the robust test too where that applies.


@dataclass(frozen=True)
class Component:
    """A random effect's standard deviation, and its correlation with the group's intercept."""

    group: str
    term: str
    sd: float
    correlation: float | None = None


@dataclass(frozen=True)
class Analysis:
    name: str
    formula: str
    ratings: int
    participants: int
    items: int
    singular: bool
    converged: bool
    contrasts: list[Contrast]  # Those with the reference system come first.
    variance_components: list[Component]
    fallbacks: list[str]
    notes: list[str]
    model: Fit = field(repr=False, compare=False)


def included(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["exclusion_reason"] == ""]


def of_finishers(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["exclusion_reason"] != UNFINISHED]


def subsets(ratings: pd.DataFrame) -> Iterator[tuple[str, int | None, pd.DataFrame]]:
    """Each analysis's name, rank and ratings."""
    main = included(ratings)
    yield MAIN, None, main
    if "rank" in main and 1 < main["rank"].nunique() <= MOST_RANKS:
        for rank in sorted(main["rank"].unique().tolist()):
            yield RANK_NAMES.get(rank, f"rank_{rank}"), rank, main[main["rank"] == rank]
    finished = of_finishers(ratings)
    if len(finished) > len(main):
        yield EVERYONE, None, finished


def analyze(
    name: str, ratings: pd.DataFrame, reference: str, tick: Callable[[], object] = lambda: None
) -> Analysis:
    if ratings.empty:
        raise Unanswerable("no participant has both finished and met the study's rules")
    structure, notes = choose(ratings)
    systems = sorted(ratings["system"].unique(), key=lambda s: (s != reference, s.casefold()))
    if systems[0] != reference:
        raise Unanswerable(f"the reference system, {reference}, has no ratings here")
    if len(systems) > MOST_SYSTEMS:
        raise Unanswerable(f"there are {len(systems):,} systems, and the limit is {MOST_SYSTEMS}")
    if (ratings.groupby("system", observed=True)["rating"].nunique() == 1).all():
        raise Unanswerable("each system's ratings are all the same, so their spread is unknown")
    model, structure, fallbacks = _climb_down(ratings, systems, structure, tick)
    return Analysis(
        name,
        formula(structure),
        ratings["rating_id"].nunique(),  # A shared candidate has a row for each system.
        ratings["participant"].nunique(),
        ratings["item"].nunique(),
        model.singular,
        True,
        _contrasts(model, systems, cluster_robust(ratings, systems)),
        _components(model, systems),
        fallbacks,
        notes,
        model,
    )


def _climb_down(
    ratings: pd.DataFrame, systems: list[str], planned: Structure, tick: Callable[[], object]
) -> tuple[Fit, Structure, list[str]]:
    """The ladder is fixed. It never drops the variation of differences, which would shrink p."""
    failures: list[str] = []
    for structure in dict.fromkeys([planned, simplified(planned)]):
        for optimiser in ("L-BFGS-B", "COBYQA"):
            try:
                model = fit(ratings, systems, structure, optimiser == "COBYQA", tick)
            except NotConverged:
                failures.append(f"{formula(structure)} did not converge with {optimiser}.")
            else:
                return model, structure, failures
    raise Unanswerable(
        "no model on the ladder converged; that happens when there are very few ratings, or when "
        "items and participants explain them exactly"
    )


def _contrasts(model: Fit, systems: list[str], robust: Callable) -> list[Contrast]:
    pairs = list(combinations(range(len(systems)), 2))
    means = np.eye(len(systems))
    means[:, 0] = 1
    estimates, errors, df = np.transpose([model.contrast(means[b] - means[a]) for a, b in pairs])
    t, margin = estimates / errors, stdtrit(df, 0.975) * errors
    p = 2 * stdtr(df, -abs(t))
    adjusted = multipletests(p, method="holm")[1]
    columns = (estimates, errors, df, t, p, adjusted, estimates - margin, estimates + margin)
    checks = [robust(b, a) for a, b in pairs]
    guards: list[float | None] = [None] * len(pairs)
    if sum(term.slopes for term in model.random) < len(GROUPS):
        robust_p = [check.p if check else own for check, own in zip(checks, p, strict=True)]
        guards = multipletests(robust_p, method="holm")[1].tolist()
    rows = (dict(zip(NUMBERS, row, strict=True)) for row in np.transpose(columns).tolist())
    return [
        Contrast(
            systems[b],
            systems[a],
            **row,
            robust=check,
            p_robust_holm=guard,
            clear=max(row["p_holm"], guard or 0) < ALPHA,
        )
        for (a, b), row, check, guard in zip(pairs, rows, checks, guards, strict=True)
    ]


def _components(model: Fit, systems: list[str]) -> list[Component]:
    found = []
    for term, covariance in model.random.items():
        sds = np.sqrt(np.diag(covariance)).tolist()
        found.append(Component(term.name, "intercept", sds[0]))
        for k, sd in enumerate(sds[1:], 1):
            defined = min(sd, sds[0]) > 1e-4 * model.residual_sd
            correlation = float(covariance[0, k]) / sd / sds[0] if defined else None
            found.append(Component(term.name, f"{systems[k]} − {systems[0]}", sd, correlation))
    return [*found, Component("residual", "", float(model.residual_sd))]
