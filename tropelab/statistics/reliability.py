"""How far the raters agree."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Reliability:
    alpha: float  # Krippendorff's, for interval data: how far single ratings agree.
    raters: float  # For each candidate, on average.
    of_means: float  # By Spearman and Brown: how far candidates' mean ratings would repeat.


def candidate_keys(ratings: pd.DataFrame) -> list[str]:
    """The columns that tell one candidate from another."""
    if "candidate" in ratings and not (ratings["candidate"] == "").any():
        return ["item", "candidate"]
    return ["item", "system", "rank"] if "rank" in ratings else ["item", "system"]


def reliability(ratings: pd.DataFrame) -> Reliability | None:
    """None if no two people rated the same thing.

    Krippendorff's α is 1 − D_o / D_e, the observed over the expected mean squared difference of
    two ratings. That difference is twice a variance, so with n_u ratings of variance s_u² for
    unit u, and n of variance s² in all, α = 1 − Σ n_u s_u² / (n s²). A mean of k ratings then
    has the reliability k α / (1 + (k − 1) α), which is the Spearman-Brown formula.
    """
    unit, once = candidate_keys(ratings), ratings.drop_duplicates("rating_id")
    if "opponent" in ratings:  # A choice counts from both sides, so that their order is no matter.
        unit, once = ["item", "system", "opponent"], ratings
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
