"""Checks that lean on the mixed model not at all: robust errors, and the raters' agreement."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr
from statsmodels.stats.sandwich_covariance import cov_cluster

from tropelab.analysis.stats.structure import GROUPS


@dataclass(frozen=True)
class Robust:
    estimate: float
    se: float
    df: int
    p: float


@dataclass(frozen=True)
class Reliability:
    alpha: float  # Krippendorff's, for interval data: how far single ratings agree.
    raters: float  # For each candidate, on average.
    of_means: float  # By Spearman and Brown: how far candidates' mean ratings would repeat.


def cluster_robust(
    ratings: pd.DataFrame, systems: list[str]
) -> Callable[[int, int], Robust | None]:
    """Plain differences of means, with errors clustered by item and by participant.

    Cameron, Gelbach and Miller's sum: by items, plus by participants, less by both.
    """
    codes = pd.Categorical(ratings["system"].astype(str), systems).codes
    counts = np.bincount(codes)
    means = np.bincount(codes, ratings["rating"]) / counts
    # With a single item or participant, there is only the other to cluster by.
    several = [group for group in GROUPS if ratings[group].nunique() > 1]
    if not several or len(ratings) <= len(systems):
        return lambda system, reference: None
    scores = np.zeros((len(ratings), len(systems)))
    scores[np.arange(len(ratings)), codes] = ratings["rating"] - means[codes]

    def clustered(*by: str) -> np.ndarray:
        clusters = ratings.groupby(list(by), observed=True).ngroup().to_numpy()
        return cov_cluster((scores, np.diag(1 / counts)), clusters)

    covariance = sum(map(clustered, several)) - (clustered(*several) if len(several) > 1 else 0)
    fewest = ratings[several].groupby(codes).nunique().min(axis=1).to_numpy()

    def contrast(system: int, reference: int) -> Robust | None:
        weights = np.eye(len(systems))[system] - np.eye(len(systems))[reference]
        df, variance = int(fewest[[system, reference]].min()) - 1, weights @ covariance @ weights
        if df < 1 or not variance > 1e-12:  # The sum may be negative.
            return None
        estimate, se = float(weights @ means), float(np.sqrt(variance))
        return Robust(estimate, se, df, float(2 * stdtr(df, -abs(estimate) / se)))

    return contrast


def reliability(ratings: pd.DataFrame) -> Reliability | None:
    """None if no two people rated the same thing."""
    known = [name for name in ("candidate", "rank") if name in ratings]
    unit = ["item", "candidate"] if "candidate" in known else ["item", "system", *known]
    once = ratings.drop_duplicates("rating_id")
    given = once.groupby([*unit, "participant"], observed=True)["rating"].mean()
    sizes = given.groupby(level=unit, observed=True).transform("size")
    paired = given[sizes > 1]
    if not paired.var() > 0:
        return None
    units = paired.groupby(level=unit, observed=True).agg(["size", "var"])
    alpha = float(1 - (units["size"] * units["var"]).sum() / len(paired) / paired.var())
    raters = float(len(given) / (1 / sizes).sum())
    share = max(alpha, 0)
    return Reliability(alpha, raters, raters * share / (1 + (raters - 1) * share))
