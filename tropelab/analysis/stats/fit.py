"""Fits one mixed-effects model by REML. Only this module knows the `mixedlm` package.

The package evaluates the likelihood and its gradient. Its public interface has Satterthwaite
degrees of freedom only for single coefficients, and takes their Hessian from function values
alone, so this module uses three of its private names. That is one reason for the exact pin.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from mixedlm.estimation.reml import LMMOptimizer, _build_lambda
from mixedlm.formula.parser import parse_formula
from mixedlm.matrices.design import build_model_matrices
from scipy import optimize

from tropelab.analysis.stats.structure import Structure, Term

SINGULAR_BELOW = 1e-4  # A standard deviation as a share of the residual's, as in lme4.
LARGEST_THETA = 1e3  # Beyond it the residual has all but vanished, and the numbers mean nothing.
DEVIANCE_TOLERANCE = 1e-4
GRADIENT_A_RATING = 1e-8
STEP = 1e-5


class NotConverged(Exception):
    pass


@dataclass(frozen=True)
class Fit:
    """Coefficients are the first system's mean, and each other system's difference from it."""

    coefficients: np.ndarray
    covariance: np.ndarray
    covariance_slopes: np.ndarray  # Its derivatives by the variance parameters.
    parameter_covariance: np.ndarray
    residual_df: int
    residual_sd: float
    random: dict[Term, np.ndarray]  # Each term's covariance matrix.
    residuals: np.ndarray
    singular: bool

    def contrast(self, weights: np.ndarray) -> tuple[float, float, float]:
        """The estimate, its standard error and its Satterthwaite degrees of freedom."""
        variance = weights @ self.covariance @ weights
        slopes = self.covariance_slopes @ weights @ weights / variance
        # The residual variance is profiled out, so its own uncertainty is a separate term.
        df = 2 / (slopes @ self.parameter_covariance @ slopes + 2 / self.residual_df)
        return float(weights @ self.coefficients), float(np.sqrt(variance)), max(float(df), 1)


def fit(
    ratings: pd.DataFrame,
    systems: list[str],
    structure: Structure,
    without_derivatives: bool = False,
    tick: Callable[[], object] = lambda: None,
) -> Fit:
    """Raises NotConverged unless the optimum is verified. `tick` is called at each evaluation."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            model = _model(ratings, systems, structure)
            return _Search(model, structure, tick).run(without_derivatives)
    except (RuntimeError, ValueError, np.linalg.LinAlgError) as error:
        raise NotConverged from error


def _model(ratings: pd.DataFrame, systems: list[str], structure: Structure) -> LMMOptimizer:
    # The package renames factor levels, and a user's names must not reach its formula parser.
    dummies = {f"s{k}": (ratings["system"] == s) * 1.0 for k, s in enumerate(systems) if k}
    data = pd.DataFrame({"rating": ratings["rating"], **dummies})
    fixed, terms = " + ".join(dummies), []
    for k, term in enumerate(structure):
        columns = [term.group, "system"] if term.cells else [term.group]
        data[f"g{k}"] = ratings.groupby(columns, observed=True).ngroup()
        terms.append(f"(1 + {fixed} | g{k})" if term.slopes else f"(1 | g{k})")
    formula = parse_formula(" + ".join([f"rating ~ {fixed}", *terms]))
    return LMMOptimizer(build_model_matrices(formula, data))


class _Search:
    def __init__(self, model: LMMOptimizer, structure: Structure, tick: Callable) -> None:
        self.model, self.structure, self.tick = model, structure, tick

    def deviance(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        self.tick()
        assert self.model._rust_cache
        return self.model._rust_cache.response.deviance_with_gradient(theta, True)

    def covariance(self, theta: np.ndarray) -> np.ndarray:
        self.tick()
        solved = self.model._final_evaluation(theta)
        return solved.sigma**2 * np.linalg.inv(solved.fixed_information)

    def optimum(self, without_derivatives: bool) -> np.ndarray:
        start = self.model.get_start_theta()
        if not len(start):
            return start
        if without_derivatives:
            return self.model.optimize(method="COBYQA").theta
        # A Cholesky factor's signs are free. Leaving them so turns each boundary, where a
        # bounded search may stop short, into an ordinary point.
        options = {
            "ftol": 1e-15,
            "gtol": GRADIENT_A_RATING * self.model.matrices.n_obs,
            "maxcor": 30,
            "maxfun": 1000,
        }
        return optimize.minimize(
            self.deviance, start, jac=True, method="L-BFGS-B", options=options
        ).x

    def run(self, without_derivatives: bool) -> Fit:
        theta = self.optimum(without_derivatives)
        if not (abs(theta) < LARGEST_THETA).all():
            raise NotConverged
        matrices, solved = self.model.matrices, self.model._final_evaluation(theta)
        effects = matrices.X @ solved.beta
        if len(theta):
            effects += matrices.Z @ (_build_lambda(theta, matrices.random_structures) @ solved.u)
        factors = self._factors(theta, len(solved.beta))
        covariance = self.covariance(theta)
        slopes = _derivatives(self.covariance, theta).reshape(len(theta), *covariance.shape)
        return Fit(
            solved.beta,
            covariance,
            slopes,
            self._parameter_covariance(theta),
            matrices.n_obs - len(solved.beta),
            solved.sigma,
            {term: solved.sigma**2 * lower @ lower.T for term, lower in factors.items()},
            matrices.y - effects,
            any(np.linalg.svd(lower)[1].min() < SINGULAR_BELOW for lower in factors.values()),
        )

    def _parameter_covariance(self, theta: np.ndarray) -> np.ndarray:
        if not len(theta):
            return np.zeros((0, 0))
        hessian = _derivatives(lambda at: self.deviance(at)[1], theta)
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        scale = max(curvatures.max(), 1)
        curved = curvatures > 1e-8 * scale  # A singular fit may be flat in some directions.
        covariance = 2 * (axes[:, curved] / curvatures[curved]) @ axes[:, curved].T
        gradient = self.deviance(theta)[1]
        # Converged: no way leads downhill, and a Newton step would gain nothing.
        if not (
            curvatures.min() > -1e-5 * scale
            and gradient @ covariance @ gradient < DEVIANCE_TOLERANCE
        ):
            raise NotConverged
        return covariance

    def _factors(self, theta: np.ndarray, systems: int) -> dict[Term, np.ndarray]:
        factors, at = {}, 0
        for term in self.structure:
            size = systems if term.slopes else 1
            places = np.tril_indices(size)
            factors[term] = np.zeros((size, size))
            factors[term][places] = theta[at : (at := at + len(places[0]))]
        return factors


def _derivatives(function: Callable[[np.ndarray], np.ndarray], theta: np.ndarray) -> np.ndarray:
    steps = np.diag(STEP * np.maximum(1, abs(theta)))
    return np.array([(function(theta + s) - function(theta - s)) / (2 * s.sum()) for s in steps])
