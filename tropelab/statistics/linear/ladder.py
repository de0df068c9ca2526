"""Fits a pair with the fullest model that converges, and names its variance components."""

import numpy as np

from tropelab.statistics.contrasts import Component, Estimate, Model, Tick
from tropelab.statistics.linear.search import Fit, NotConverged, fit
from tropelab.statistics.linear.structure import (
    APART,
    FIRST,
    INTERCEPT,
    SECOND,
    SLOPES,
    Structure,
    choose,
    formula,
    simplified,
)
from tropelab.statistics.pairs import Pair, Unanswerable


def estimate(pair: Pair, tick: Tick) -> Estimate:
    planned, notes = choose(pair)
    fitted, structure, fallbacks = _climb_down(pair, planned, tick)
    model = Model(
        formula(structure),
        fitted.deviance,
        fitted.singular,
        fallbacks,
        notes,
        _components(fitted, pair),
    )
    return Estimate(fitted.estimate, fitted.se, fitted.df, model, fitted.residuals, fitted.leniency)


def _climb_down(pair: Pair, planned: Structure, tick: Tick) -> tuple[Fit, Structure, list[str]]:
    """The ladder is fixed. It never drops the variation of differences, which would shrink p."""
    failures: list[str] = []
    for structure in dict.fromkeys([planned, simplified(planned)]):
        for optimiser in ("L-BFGS-B", "COBYQA"):
            try:
                fitted = fit(pair, structure, optimiser == "COBYQA", tick)
            except NotConverged:
                failures.append(f"{formula(structure)} did not converge with {optimiser}.")
            else:
                return fitted, structure, failures
    raise Unanswerable(
        "no model on the ladder converged; that happens when there are very few ratings, or when "
        "items and participants explain them exactly"
    )


def _components(fitted: Fit, pair: Pair) -> list[Component]:
    names = {
        INTERCEPT: ["intercept"],
        SLOPES: ["intercept", pair.label],
        APART: [pair.reference, pair.system],
        FIRST: [pair.reference],
        SECOND: [pair.system],
    }
    found = []
    for term, covariance in fitted.random.items():
        sds = np.sqrt(np.diag(covariance)).tolist()
        correlations: list[float | None] = [None] * len(sds)
        if term.effects == SLOPES and min(sds) > 1e-4 * fitted.residual_sd:
            correlations[1] = float(covariance[0, 1]) / sds[0] / sds[1]
        rows = zip(names[term.effects], sds, correlations, strict=True)
        found += [Component(term.grouping, *row) for row in rows]
    return [*found, Component("residual", "", fitted.residual_sd)]
