"""One comparison of two systems, from a model of their ratings alone."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from tropelab.statistics.pairs import Pair, Unanswerable, difference_label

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
class Estimate:
    """What an outcome's model says about a pair: how far the second system is above the first."""

    difference: float
    se: float
    df: float  # Infinite for a normal distribution.
    model: Model
    residuals: np.ndarray
    leniency: np.ndarray  # For each rating: how far its participant rates above the others.


Tick = Callable[[], object]  # Called as a fit goes on, for a progress bar.
Fitter = Callable[[Pair, Tick], Estimate]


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
        return difference_label(self.system, self.reference)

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


def compare(pair: Pair, fit: Fitter, in_all: dict[str, int], tick: Tick) -> Contrast | Untested:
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
        fitted = fit(pair, tick)
    except Unanswerable as reason:
        return Untested(**vars(basis), reason=str(reason))
    return Contrast(
        **vars(basis),
        numbers=_numbers(fitted),
        model=fitted.model,
        by_item=_by_item(pair, fitted),
        is_side_by_side=pair.is_side_by_side,
        residuals=fitted.residuals,
    )


def _numbers(fitted: Estimate) -> Numbers:
    """A two-sided t-test, and the 95% interval that goes with it."""
    estimate, se, df = fitted.difference, fitted.se, fitted.df
    p, margin = float(2 * stdtr(df, -abs(estimate / se))), float(stdtrit(df, 0.975) * se)
    return Numbers(estimate, se, df, estimate / se, p, p, estimate - margin, estimate + margin)


def _by_item(pair: Pair, fitted: Estimate) -> pd.Series:
    if not pair.common_items:
        return pd.Series([], dtype=float)
    values = pair.ratings if pair.is_side_by_side else pair.ratings - fitted.leniency
    first, second = (
        np.bincount(pair.codes["item"][side], values[side]) / np.bincount(pair.codes["item"][side])
        for side in (~pair.is_second, pair.is_second)
    )
    # Rounding keeps a tie from tipping either way.
    return pd.Series((second - first).round(9), list(pair.rows["item"].unique()))
