"""One model of several systems, and the test of any two of them.

The model gives all systems one spread between items, and takes the pairs of a ranking to be
independent. Its own standard errors are therefore not used for tests. The variance of an estimate
is taken from that of a generalised estimating equation (Liang and Zeger, 1986) for the same slopes:
an answer's residual is its cumulative logit score, averaged over the random effects, and its weight
is that of generalised least squares with the fitted variances. Neither depends on the other
answers, so the influences can be summed by item and by participant.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, stdtrit

from tropelab.statistics.clusters import Clusters, Error, least_squares
from tropelab.statistics.contrasts import Numbers, sign_test
from tropelab.statistics.covariates import Covariates, Slope, sides
from tropelab.statistics.estimates import Component, Estimate, Method, Model, Tick
from tropelab.statistics.logit.effects import Term
from tropelab.statistics.logit.laplace import Problem, fit
from tropelab.statistics.pairs import GROUPS, Pair, caution_about

NODES, MASSES = np.polynomial.hermite_e.hermegauss(61)
MASSES = MASSES / MASSES.sum()
SINGULAR_BELOW = 1e-2
LOGISTIC_VARIANCE = np.pi**2 / 3
BY_BLOCKS = (
    "The table is large, so the determinant in Laplace's approximation was taken block by block. "
    "That may shrink log-odds by about 1%."
)
NO_FIT = (
    "The model has no verified best fit, as can happen when answers hardly vary or raters agree "
    "completely, so the test is of the observed difference, less any side and covariates."
)


@dataclass(frozen=True)
class Layout:
    """What an outcome makes of its rows."""

    rows: pd.DataFrame
    systems: list[str]
    columns: np.ndarray  # One for each system.
    values: np.ndarray  # Of the answers.
    terms: list[Term]
    response: str  # The formula up to its covariates.
    notes: list[str]


class Joint:
    """Raises NoFit if the model has no finite optimum."""

    def __init__(self, layout: Layout, covariates: Sequence[str], tick: Tick) -> None:
        self.layout, rows, count = layout, layout.rows, len(layout.systems) - 1
        self.points, categories = np.unique(layout.values, return_inverse=True)
        self.covariates = Covariates.of(rows, covariates, layout.columns[:, 1:])
        columns = np.c_[layout.columns[:, 1:], self.covariates.columns]
        levels = {group: pd.factorize(rows[group])[0] for group in GROUPS}
        self.is_free = _identified(layout.terms, levels)
        self.fit = found = fit(
            Problem(categories, columns, levels, layout.terms, self.is_free), tick
        )
        self.strengths = dict(zip(layout.systems, np.r_[0, found.slopes[:count]], strict=True))
        self.variance = np.sum(found.sds[found.effects.terms] ** 2)  # Of one answer's effects.
        self.of_covariates = np.var(self.covariates.columns @ found.slopes[count:])
        self.clusters = Clusters(rows)
        design = np.c_[np.ones(len(rows)), columns]
        scores, self.rises, self.weights = self._equation(design, categories)
        self.residuals = scores - self.rises @ (scores @ self.weights)

    def _equation(self, design: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each answer's score, its rise with each column, and its weight in each column's slope."""
        found = self.fit
        etas, kind = np.unique(design[:, 1:] @ found.slopes, return_inverse=True)
        edges = np.r_[-np.inf, found.thresholds, np.inf]
        below, density = _averaged(edges - etas[:, None], self.variance**0.5)
        scores = below[kind, y + 1] + below[kind, y] - 1
        # How the expected score rises with η. A system's mean is that for its own items and people.
        rises = _rises(below, density)[kind]
        _, own = _averaged(edges - found.etas[:, None], found.leverages[:, None] ** 0.5)
        has = abs(self.layout.columns)
        rises *= has @ ((_rises(below[kind], own) @ has) / (rises @ has)) / has.sum(axis=1)
        curvature = found.effects.curvature(found.sds, np.full(len(y), found.mean_weight))
        rest = curvature.unexplained(design)
        return scores, design * rises[:, None], rest @ np.linalg.inv(design.T * rises @ rest)

    def departure(self, marks: np.ndarray) -> Numbers:
        """A test of whether the residuals' sum, weighted by `marks`, is as the model expects."""
        # Fitting the slopes has taken part of that sum's variance.
        weights = marks - self.weights @ (marks @ self.rises)
        total = weights @ self.residuals
        if_independent = Error(float(np.linalg.norm(weights * self.residuals)), marks @ marks - 1)
        rest = self.residuals - weights * total / (weights @ weights)
        return Numbers.of(total, *max(if_independent, self.clusters.error(weights, rest)))

    def expected(self, eta: float) -> float:
        """The mean answer at that η, over items and participants."""
        spread = NODES * (self.variance + self.of_covariates) ** 0.5
        above = expit(eta + spread - self.fit.thresholds[:, None]) @ MASSES
        return float(self.points[0] + np.diff(self.points) @ above)

    def estimate(
        self,
        pair: Pair,
        model: Model,
        in_points: Callable[[float], float],
        plain: Callable[[], Estimate],
    ) -> Estimate:
        picked = np.zeros(len(self.fit.slopes) + 1)
        picked[[self.layout.systems.index(name) for name in (pair.reference, pair.system)]] = -1, 1
        picked, count = picked[1:], len(picked) - 1
        return Estimate(
            float(picked @ self.fit.slopes),
            *self.clusters.error(self.weights[:, 1:] @ picked, self.residuals),
            model,
            in_points,
            observed=plain,
            model_se=float(picked @ self.fit.covariance[:count, :count] @ picked) ** 0.5,
            sd=float(self.variance + LOGISTIC_VARIANCE) ** 0.5,
        )

    @cached_property
    def model(self) -> Model:
        found, layout = self.fit, self.layout
        free = [n for n, is_free in enumerate(self.is_free) if is_free]
        terms, sds = [layout.terms[n] for n in free], found.sds[free].tolist()
        notes = [*layout.notes, *self.covariates.notes, *cautions(layout.rows)]
        if not found.effects.is_exact:
            notes.append(BY_BLOCKS)
        variances, first = np.diag(found.covariance), len(layout.systems) - 1
        last = len(found.slopes)
        names = (f"{a:g}|{b:g}" for a, b in zip(self.points, self.points[1:], strict=False))
        cuts = zip(
            names, found.thresholds.tolist(), (variances[last:] ** 0.5).tolist(), strict=True
        )
        parts = [layout.response, *self.covariates.used, *(f"(1 | {term.name})" for term in terms)]
        return Model(
            " + ".join(parts),
            singular=min(sds, default=1) < SINGULAR_BELOW,
            notes=notes,
            variance_components=[
                Component(term.name, "intercept", sd) for term, sd in zip(terms, sds, strict=True)
            ],
            slopes=self.covariates.slopes(found.slopes[first:], variances[first:last]),
            thresholds=[Slope(*each) for each in cuts],
            log_likelihood=float(found.log_likelihood),
            systems=len(layout.systems),
        )


def _averaged(edges: np.ndarray, sd: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """The logistic distribution function and density at the edges, less a normal variable."""
    count = int(np.clip(2.5 * np.max(sd) ** 2, 15, 200))  # A wider normal needs more nodes.
    nodes, masses = np.polynomial.hermite_e.hermegauss(count)
    below, density = np.zeros((2, *edges.shape))
    for node, mass in zip(nodes, masses / masses.sum(), strict=True):
        share = expit(edges - node * sd)
        below, density = below + mass * share, density + mass * share * (1 - share)
    return below, density


def _rises(below: np.ndarray, density: np.ndarray) -> np.ndarray:
    return (np.diff(below) * (density[:, 1:] + density[:, :-1])).sum(axis=1)


def _identified(terms: list[Term], levels: dict[str, np.ndarray]) -> list[bool]:
    """A term needs several levels, some with several answers, and a grouping of its own."""
    seen, found = set(), []
    for term in terms:
        codes = levels[term.group]
        cells = pd.factorize((codes[:, None] * (term.picks.max() + 1) + term.picks).ravel())[0]
        is_free = codes.any() and cells.max() + 1 < len(cells) and cells.tobytes() not in seen
        found.append(bool(is_free))
        seen.add(cells.tobytes())
    return found


def cautions(rows: pd.DataFrame) -> list[str]:
    return [told for group in GROUPS if (told := caution_about(group, rows[group].nunique()))]


def rivals(names: Sequence[str], matches: np.ndarray) -> dict[str, tuple[str, ...]]:
    """For each system, those that one model can hold with it.

    `matches[a, b]` says that a sometimes does as well as b. Estimates are finite only among
    systems that each lead to each other by such steps (Ford, 1957).
    """
    groups = connected_components(matches, connection="strong")[1]
    return {
        name: tuple(other for other, same in zip(names, groups == own, strict=True) if same)
        for name, own in zip(names, groups, strict=True)
    }


def observed(pair: Pair, covariates: Sequence[str], why: str = "") -> Estimate:
    """The plain difference of means, with the side and the covariates taken out.

    Where answers hardly vary, a t-test's p can be absurdly small. No evidence is stronger than a
    win on every item, so the standard error is never below the one that gives the sign test's p.
    """
    second = pair.is_second.astype(float)[:, None]
    side = sides(pair.rows, second)
    others = Covariates.of(pair.rows, covariates, second, side)
    difference, (se, df) = least_squares(
        pair.rows, np.column_stack([*side, others.columns, second])
    )
    if (least_p := sign_test(tries(pair))) > 0:
        se = max(se, abs(difference / stdtrit(df, min(least_p, 0.99) / 2)))
    formula = " + ".join(["rating ~ system", *("is_second" for _ in side), *others.used])
    model = Model(formula, notes=[why, *others.notes, *cautions(pair.rows)], method=Method.PLAIN)
    return Estimate(difference, float(se), df, model)


def tries(pair: Pair) -> int:
    """What a sign test counts: the items or, if there is only one, the participants."""
    return next((n for n in map(pair.levels, GROUPS) if n > 1), len(pair.rows) // 2)
