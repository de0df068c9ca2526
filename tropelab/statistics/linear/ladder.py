"""Fits a pair with the fullest model that converges, and names its variance components."""

from collections.abc import Sequence

import numpy as np

from tropelab.statistics.covariates import Covariates
from tropelab.statistics.estimates import Component, Estimate, Model, Tick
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


def estimate(pair: Pair, covariates: Sequence[str], tick: Tick) -> Estimate:
    pair.require_enough()
    others = Covariates.of(pair.rows, covariates, pair.is_second.astype(float)[:, None])
    planned, notes = choose(pair)
    fitted, structure, fallbacks = _climb_down(pair, planned, others, tick)
    model = Model(
        formula(structure, others.used),
        fitted.deviance,
        fitted.singular,
        fallbacks,
        notes + others.notes,
        _components(fitted, pair),
        others.slopes(*fitted.others),
    )
    numbers = fitted.estimate, fitted.se, fitted.df
    return Estimate(*numbers, model, residuals=fitted.residuals, leniency=fitted.leniency)


def _climb_down(
    pair: Pair, planned: Structure, others: Covariates, tick: Tick
) -> tuple[Fit, Structure, list[str]]:
    """The ladder is fixed. It never drops the variation of differences, which would shrink p."""
    failures: list[str] = []
    for structure in dict.fromkeys([planned, simplified(planned)]):
        for optimiser in ("L-BFGS-B", "COBYQA"):
            try:
                fitted = fit(pair, structure, optimiser == "COBYQA", tick, others.columns)
            except NotConverged:
                tried = formula(structure, others.used)
                failures.append(f"{tried} did not converge with {optimiser}.")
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
