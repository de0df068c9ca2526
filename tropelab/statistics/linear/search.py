"""Fits one pair's mixed-effects model by REML. Only this module knows the `mixedlm` package.

The package evaluates the likelihood and its gradient. Its public interface searches from one
start, and takes the Hessian behind Satterthwaite's degrees of freedom from function values alone,
so this module uses three of its private names. That is one reason for the exact pin.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from mixedlm.estimation.reml import LMMOptimizer, _build_lambda_blocks
from mixedlm.formula.parser import parse_formula
from mixedlm.matrices.design import build_model_matrices
from scipy import optimize

from tropelab.statistics.linear.structure import APART, SLOPES, Structure, Term
from tropelab.statistics.pairs import GROUPS, Pair

SINGULAR_BELOW = 1e-4  # A standard deviation as a share of the residual's, as in lme4.
LARGEST_THETA = 1e3  # Beyond it the residual has all but vanished, and the numbers mean nothing.
DEVIANCE_TOLERANCE = 1e-4
GRADIENT_A_RATING = 1e-8
GRADIENT_ALONG_AXES = 1e-3  # About the distance that is left, in θ's standard errors.
LEAST_GAIN = 1e-12  # Of a step, as a share of the deviance. Rounding blurs about 1e-14 of it.
STEP = 1e-6
# Cholesky factors to start from, in residual SDs: the two systems' effects are wide and opposed,
# wide and alike, or wide for the first alone. The other terms start narrow.
WIDE_STARTS = ([3, -6, 0.5], [10, 0, 0.5], [5, -5, 0.5])
NARROW_START = [0.5, 0, 0.5]
FEW_RATINGS = 300
MANY_LEVELS = 300  # Of both items and participants.
ONE_IN = 3


class NotConverged(Exception):
    pass


@dataclass(frozen=True)
class Fit:
    estimate: float  # The second system's mean, less the first's.
    se: float
    df: float
    deviance: float  # The REML criterion.
    singular: bool
    residual_sd: float
    random: dict[Term, np.ndarray]  # Each term's covariance matrix.
    residuals: np.ndarray
    leniency: np.ndarray  # For each rating: how far its participant rates above the others.
    others: tuple[np.ndarray, np.ndarray]  # The covariates' slopes, and their variances.


def fit(
    pair: Pair,
    structure: Structure,
    without_derivatives: bool,
    tick: Callable[[], object],
    covariates: np.ndarray,
) -> Fit:
    """Raises NotConverged unless the optimum is verified. `tick` is called at each evaluation."""
    try:
        with np.errstate(all="ignore"):
            return _Search(pair, structure, tick, covariates).run(without_derivatives)
    except (RuntimeError, ValueError, np.linalg.LinAlgError) as error:
        raise NotConverged from error


class _Search:
    def __init__(
        self, pair: Pair, structure: Structure, tick: Callable, covariates: np.ndarray
    ) -> None:
        self.pair, self.structure, self.tick = pair, structure, tick
        second = pair.is_second.astype(float)
        data = {"rating": pair.ratings, "system": second, "first": 1 - second, "second": second}
        terms = ["rating ~ system"]
        for k, column in enumerate(covariates.T):
            data[f"x{k}"] = column
            terms.append(f"x{k}")
        for k, term in enumerate(structure):
            data[f"g{k}"] = pair.codes[term.grouping]
            terms.append(f"({term.effects} {term.bar} g{k})")
        self.matrices = build_model_matrices(parse_formula(" + ".join(terms)), pd.DataFrame(data))
        self.model = model = LMMOptimizer(self.matrices)
        rust: Any = model._rust_cache  # There is none without random effects.
        self.solved = lru_cache(1)(lambda at: model._final_evaluation(np.array(at)))
        self.evaluated = lru_cache(1)(
            lambda at: rust.response.deviance_with_gradient(np.array(at), True)
        )

    def deviance(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        self.tick()
        deviance, gradient = self.evaluated(tuple(theta))
        return deviance, np.array(gradient)

    def variance(self, theta: np.ndarray) -> float:
        """Of the estimate."""
        self.tick()
        return self.variances(theta)[1]

    def variances(self, theta: np.ndarray) -> np.ndarray:
        """Of the intercept, the estimate and the covariates' slopes."""
        solved = self.solved(tuple(theta))
        return solved.sigma**2 * np.diag(np.linalg.inv(solved.fixed_information))

    def optimum(self, without_derivatives: bool) -> np.ndarray:
        if not self.structure:
            return np.zeros(0)
        if min(map(self.pair.levels, GROUPS)) < MANY_LEVELS or without_derivatives:
            found = [self.descend(self.model.get_start_theta(), without_derivatives)]
        else:
            found = [self.descend_after_rehearsal()]
        if not self.may_have_rivals(found[0]):
            return found[0]
        found += [self.descend(start, without_derivatives) for start in self.other_starts()]
        deviances = np.nan_to_num([self.model.objective(theta) for theta in found], nan=np.inf)
        return found[np.argmax(deviances < deviances.min() + 1e-6)]

    def may_have_rivals(self, theta: np.ndarray) -> bool:
        """Several optima arise with few ratings, or where two ways of comparing them disagree.

        Plain means also compare one rater or item with another, and the fit mostly does not.
        """
        if self.matrices.n_obs < FEW_RATINGS:
            return True
        plain = np.linalg.lstsq(self.matrices.X, self.matrices.y)[0][1]
        return abs(self.solved(tuple(theta)).beta[1] - plain) > self.variance(theta) ** 0.5 / 2

    def other_starts(self) -> list[np.ndarray]:
        def block(term: Term, factor: Sequence[float]) -> Sequence[float]:
            if term.effects == SLOPES:
                return factor
            return [max(map(abs, factor))] * (2 if term.effects == APART else 1)

        return [
            np.hstack([block(t, factor if t == wide else NARROW_START) for t in self.structure])
            for wide in self.structure
            for factor in (WIDE_STARTS if wide.effects == SLOPES else WIDE_STARTS[1:2])
        ]

    def descend(self, start: np.ndarray, without_derivatives: bool) -> np.ndarray:
        if without_derivatives:
            return self.model.optimize(start, method="COBYQA").theta
        return _minimum(self.deviance, start, GRADIENT_A_RATING * self.matrices.n_obs)

    def descend_after_rehearsal(self) -> np.ndarray:
        """A step's cost grows with the cube of the smaller group's size. A third of that group
        shows cheaply where the optimum is and how the deviance curves there, which saves steps."""
        pair = self.pair
        kept = pair.codes[min(GROUPS, key=pair.levels)] % ONE_IN == 0
        part = replace(pair, rows=pair.rows[kept], is_second=pair.is_second[kept])
        trial = _Search(part, self.structure, self.tick, np.zeros((kept.sum(), 0)))
        near = trial.descend(self.model.get_start_theta(), without_derivatives=False)
        curvatures, axes = trial.curvature(near)
        axes = axes / np.sqrt(np.maximum(ONE_IN * curvatures, 1))

        def along_axes(at: np.ndarray) -> tuple[float, np.ndarray]:
            deviance, gradient = self.deviance(near + axes @ at)
            return deviance, gradient @ axes

        # A variance of 0 has no gradient, so the search starts a little way off.
        return near + axes @ _minimum(along_axes, np.ones(len(near)), GRADIENT_ALONG_AXES)

    def curvature(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the deviance's Hessian."""
        hessian = _derivatives(lambda at: self.deviance(at)[1], theta, self.deviance(theta)[1])
        values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
        return values, vectors

    def run(self, without_derivatives: bool) -> Fit:
        theta = self.optimum(without_derivatives)
        if not (abs(theta) < LARGEST_THETA).all():
            raise NotConverged
        solved, variance = self.solved(tuple(theta)), self.variance(theta)
        blocks = _build_lambda_blocks(theta, self.matrices.random_structures)
        factors = dict(zip(self.structure, blocks, strict=True))
        effects = self._effects(factors, solved.u)
        people = self.pair.codes["participant"]
        of_people = np.zeros(len(people))
        for term in effects:
            if term.is_of("participant"):
                of_people += effects[term]
        return Fit(
            float(solved.beta[1]),
            float(np.sqrt(variance)),
            self._satterthwaite(theta, variance),
            float(solved.deviance),
            any(np.linalg.svd(lower)[1].min() < SINGULAR_BELOW for lower in blocks),
            float(solved.sigma),
            {term: solved.sigma**2 * lower @ lower.T for term, lower in factors.items()},
            self.matrices.y - self.matrices.X @ solved.beta - sum(effects.values()),
            (np.bincount(people, of_people) / np.bincount(people))[people],
            (solved.beta[2:], self.variances(theta)[2:]),
        )

    def _effects(self, factors: dict[Term, np.ndarray], u: np.ndarray) -> dict[Term, np.ndarray]:
        """What each term adds to each rating."""
        effects, start = {}, 0
        for term, lower in factors.items():
            end = start + self.pair.levels(term.grouping) * len(lower)
            modes = u[start:end].reshape(-1, len(lower)) @ lower.T
            effects[term], start = self.matrices.Z[:, start:end] @ modes.ravel(), end
        return effects

    def _satterthwaite(self, theta: np.ndarray, variance: float) -> float:
        """Satterthwaite's (1946) degrees of freedom. It also verifies the optimum.

        An estimated variance v is taken to be a scaled χ², so df = 2 v² / Var(v) = 2 / Var(log v).
        By the delta method Var(log v) = g' C g, where g is the gradient of log v in θ, and
        C = 2 H⁻¹ is θ's covariance, from the Hessian H of the deviance (−2 log likelihood).
        """
        # The residual variance is profiled out, so its own uncertainty is a separate term.
        of_residual = 2 / (self.matrices.n_obs - self.matrices.X.shape[1])
        if not len(theta):
            return 2 / of_residual
        gradient = self.deviance(theta)[1]
        curvatures, axes = self.curvature(theta)
        scale = max(curvatures.max(), 1)
        curved = curvatures > 1e-8 * scale  # A singular fit may be flat in some directions.
        covariance = 2 * (axes[:, curved] / curvatures[curved]) @ axes[:, curved].T
        slopes = _derivatives(self.variance, theta, variance) / variance
        if not (
            curvatures.min() > -1e-5 * scale  # No way leads downhill.
            and gradient @ covariance @ gradient < DEVIANCE_TOLERANCE  # Nor would a Newton step.
            and (abs(slopes @ axes[:, ~curved]) < 1e-2).all()  # Equally good fits have one SE.
        ):
            raise NotConverged
        return max(float(2 / (slopes @ covariance @ slopes + of_residual)), 1)


def _minimum(deviance: Callable, start: np.ndarray, gradient: float) -> np.ndarray:
    # A Cholesky factor's signs are free. Leaving them so turns each boundary, where a bounded
    # search may stop short, into an ordinary point.
    options = {"ftol": LEAST_GAIN, "gtol": gradient, "maxcor": 30, "maxfun": 1000}
    return optimize.minimize(deviance, start, jac=True, method="L-BFGS-B", options=options).x


def _derivatives(function: Callable, theta: np.ndarray, value: np.ndarray | float) -> np.ndarray:
    steps = np.diag(STEP * np.maximum(1, abs(theta)))
    return np.array([(function(theta + s) - value) / s.sum() for s in steps])
