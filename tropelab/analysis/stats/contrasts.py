"""One comparison of two systems, from a model of their ratings alone."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from tropelab.analysis.stats.fit import Fit, NotConverged, fit
from tropelab.analysis.stats.pairs import Pair, Unanswerable
from tropelab.analysis.stats.structure import (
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

ALPHA = 0.05


@dataclass(frozen=True)
class Numbers:
    estimate: float
    se: float
    df: float
    t: float
    p: float
    p_holm: float  # Adjusted over all the tested pairs of its analysis.
    ci_low: float
    ci_high: float


NUMBERS = [each.name for each in fields(Numbers)]


@dataclass(frozen=True)
class Component:
    """A random effect's standard deviation, and its correlation with the group's intercept."""

    group: str
    term: str
    sd: float
    correlation: float | None = None


@dataclass(frozen=True)
class Model:
    formula: str
    reml: float
    singular: bool
    fallbacks: list[str]
    notes: list[str]
    variance_components: list[Component]


@dataclass(frozen=True)
class Basis:
    """What a comparison rests on."""

    system: str
    reference: str
    ratings: int
    participants: int
    items: int
    common_items: int  # That both systems have. If there are any, no other item is used.
    all_items: int  # That either has.

    @property
    def label(self) -> str:
        return f"{self.system} − {self.reference}"

    def as_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Basis)}


@dataclass(frozen=True)
class Untested(Basis):
    reason: str

    def as_json(self) -> dict[str, Any]:
        return (
            super().as_json() | dict.fromkeys(NUMBERS) | {"clear": False, "untested": self.reason}
        )


@dataclass(frozen=True)
class Contrast(Basis):
    """How much higher `system` is rated than `reference`."""

    numbers: Numbers
    model: Model
    # Each common item's difference, with each participant's leniency taken out.
    by_item: pd.Series = field(repr=False, compare=False)
    is_side_by_side: bool  # Then leniency cancels, and those are plain differences of means.
    residuals: np.ndarray = field(repr=False, compare=False)

    @property
    def clear(self) -> bool:
        return self.numbers.p_holm < ALPHA

    def as_json(self) -> dict[str, Any]:
        verdict = {"clear": self.clear, "untested": None}
        return super().as_json() | asdict(self.numbers) | verdict | asdict(self.model)


def compare(pair: Pair, in_all: dict[str, int], tick: Callable[[], object]) -> Contrast | Untested:
    basis = Basis(
        pair.system,
        pair.reference,
        pair.rows["rating_id"].nunique(),  # A shared candidate has a row for each system.
        pair.levels("participant"),
        pair.levels("item"),
        pair.common_items,
        pair.all_items,
    )
    try:
        pair.require_enough(in_all)
        planned, notes = choose(pair)
        fitted, structure, fallbacks = _climb_down(pair, planned, tick)
    except Unanswerable as reason:
        return Untested(**vars(basis), reason=str(reason))
    components = _components(fitted, basis)
    return Contrast(
        **vars(basis),
        numbers=_numbers(fitted),
        model=Model(
            formula(structure), fitted.deviance, fitted.singular, fallbacks, notes, components
        ),
        by_item=_by_item(pair, fitted),
        is_side_by_side=pair.is_side_by_side,
        residuals=fitted.residuals,
    )


def _climb_down(
    pair: Pair, planned: Structure, tick: Callable[[], object]
) -> tuple[Fit, Structure, list[str]]:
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


def _numbers(fitted: Fit) -> Numbers:
    estimate, se, df = fitted.estimate, fitted.se, fitted.df
    p, margin = float(2 * stdtr(df, -abs(estimate / se))), float(stdtrit(df, 0.975) * se)
    return Numbers(estimate, se, df, estimate / se, p, p, estimate - margin, estimate + margin)


def _by_item(pair: Pair, fitted: Fit) -> pd.Series:
    if not pair.common_items:
        return pd.Series([], dtype=float)
    values = pair.ratings if pair.is_side_by_side else pair.ratings - fitted.leniency
    first, second = (
        np.bincount(pair.codes["item"][side], values[side]) / np.bincount(pair.codes["item"][side])
        for side in (~pair.is_second, pair.is_second)
    )
    # Rounding keeps a tie from tipping either way.
    return pd.Series((second - first).round(9), list(pair.rows["item"].unique()))


def _components(fitted: Fit, pair: Basis) -> list[Component]:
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
