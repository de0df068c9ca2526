"""Standard errors that rest on no model of how answers depend on each other.

An estimate's error is a sum of one *influence* for each answer. Answers may depend on each other in
any way if they share an item or a participant, so the sum's variance is estimated from the
influences' totals by item, by participant and by page (Cameron, Gelbach and Miller, 2011):

    V = (Σ item totals² + Σ participant totals² − Σ page totals²) / (1 − L_item − L_person + L_page)

Influences are made from residuals, which takes the share L of V out of each sum. With n levels of
equal weight, L is 1 / n. V splits into the pages' noise C and a part a for each group. A mean
square has n − 1 degrees of freedom, so a positive part adds (a + C)² − C² over those to V's doubt,
which gives Satterthwaite's degrees of freedom.

With few levels a part often comes out too small by chance. That lowers V and raises its degrees of
freedom at once, which would make the test rash. So two thirds of C² count as known only to each
group's degrees of freedom, however small its part looks. A negative part is counted, since ignoring
it would make the test timid, but V never falls below 0.4 C. These two shares were chosen to keep
the test's size nearest to its level in balanced tables of normal answers, whatever the true parts.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tropelab.statistics.pairs import GROUPS, Unanswerable

IN_DOUBT = 2 / 3
LEAST = 0.4


class Error(NamedTuple):
    se: float
    df: float


class Clusters:
    def __init__(self, rows: pd.DataFrame) -> None:
        items, people = (pd.factorize(rows[group])[0] for group in GROUPS)
        pages = pd.factorize(items * len(rows) + people)[0]
        self.pages = pages if pages.any() else np.arange(len(rows))
        # With one item or one participant, the result holds for that one alone.
        self.groups = [codes if codes.any() else self.pages for codes in (items, people)]

    def error(self, weights: np.ndarray, residuals: np.ndarray) -> Error:
        """Of the estimate whose influences are `weights` times `residuals`."""
        sums, shares = np.transpose([_totals(each, weights, residuals) for each in self.groups])
        of_pages, share = _totals(self.pages, weights, residuals)
        if (kept := 1 - shares.sum() + share) < 1e-6:
            raise Unanswerable("there are too few items or participants to tell how they vary")
        total = max((sums.sum() - of_pages) / kept, 0)
        noise = of_pages + total * share
        parts = np.maximum(sums - of_pages + total * (shares - share), 0)
        variance = max(total, LEAST * noise)
        if not variance > 1e-20 * (weights @ weights):
            raise Unanswerable("the answers leave no variation from which to tell their spread")
        noise = min(noise, variance)
        per_df, per_page_df = shares / (1 - shares), share / (1 - share)
        doubt = parts * (parts + 2 * noise) @ per_df + noise**2 * per_page_df
        doubt += IN_DOUBT * noise**2 * np.sum(per_df - per_page_df)
        return Error(float(variance**0.5), max(float(variance**2 / doubt), 1))

    def error_of_mean(self, values: np.ndarray) -> Error:
        return self.error(np.full(len(values), 1 / len(values)), values - values.mean())


def _totals(codes: np.ndarray, weights: np.ndarray, residuals: np.ndarray) -> tuple[float, float]:
    """The sum of squared totals, and L. The two sides of a difference each have a mean to lose."""
    sides = [np.bincount(codes, np.maximum(side, 0)) for side in (weights, -weights)]
    shares = [np.sum((side / side.sum()) ** 2) for side in sides if side.any()]
    return float(np.sum(np.bincount(codes, weights * residuals) ** 2)), float(np.mean(shares))


def least_squares(rows: pd.DataFrame, columns: np.ndarray) -> tuple[float, Error]:
    """The last column's slope in a regression of the ratings on the columns and an intercept."""
    design, ratings = np.c_[np.ones(len(rows)), columns], rows["rating"].to_numpy(float)
    weights = np.linalg.pinv(design)
    slopes = weights @ ratings
    return float(slopes[-1]), Clusters(rows).error(weights[-1], ratings - design @ slopes)
