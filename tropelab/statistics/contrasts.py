"""One comparison of two systems: its test, its interval and its size."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtr, stdtrit

from tropelab.statistics.estimates import Estimate, Fitter, Method, Model
from tropelab.statistics.pairs import Pair, Unanswerable, difference_label

ALPHA = 0.05
BEYOND = "the estimate lies beyond the scale, as a covariate all but follows from the system"

Level = Callable[[Pair, Estimate], float]  # The α that a comparison's interval leaves out.


def usual_level(pair: Pair, fitted: Estimate) -> float:
    return ALPHA


@dataclass(frozen=True)
class Numbers:
    """On the model's scale."""

    estimate: float
    se: float
    df: float
    t: float
    p: float
    p_holm: float  # Adjusted over all the tested pairs of its family.
    ci_low: float
    ci_high: float

    @classmethod
    def of(cls, estimate: float, se: float, df: float, alpha: float = ALPHA) -> Numbers:
        """A two-sided t-test, and the interval that goes with it."""
        p, reach = float(2 * stdtr(df, -abs(estimate / se))), float(stdtrit(df, 1 - alpha / 2) * se)
        return cls(estimate, se, df, estimate / se, p, p, estimate - reach, estimate + reach)


NUMBERS = [each.name for each in fields(Numbers)]
SIZES = ["difference", "difference_low", "difference_high", "standardised", "model_se"]
EQUIVALENCE = ["margin", "p_equivalent", "p_equivalent_holm", "equivalent"]
OF_A_LOOK = ["look", "p_alone"]


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    def within(self, span: float) -> Interval:
        """Cut off where a difference can go no further."""
        return Interval(self.value, max(self.low, -span), min(self.high, span))


@dataclass(frozen=True)
class Equivalence:
    """Two one-sided tests (Schuirmann, 1987) that the difference lies within ± the margin."""

    margin: float
    p: float
    p_holm: float

    @property
    def is_shown(self) -> bool:
        return self.p_holm < ALPHA


@dataclass(frozen=True)
class Basis:
    """What a comparison rests on. For choices, those are the ones between its two systems."""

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
        nothing = dict.fromkeys([*NUMBERS, *SIZES, *EQUIVALENCE, *OF_A_LOOK])
        return super().as_json() | nothing | {"clear": False, "untested": self.reason}


@dataclass(frozen=True)
class Contrast(Basis):
    """How much higher `system` is rated than `reference`."""

    numbers: Numbers
    size: Interval  # In points of the scale or, for choices, percentage points above even.
    observed: float | None  # Likewise, if the model's size is far from the plain one.
    as_given: float | None  # See Pair's.
    standardised: float | None
    model_se: float
    equivalence: Equivalence | None
    model: Model
    by_item: pd.Series = field(repr=False, compare=False)  # Each common item's difference.
    is_side_by_side: bool
    is_leniency_out: bool  # Of `by_item`. Side by side it cancels.
    residuals: np.ndarray = field(repr=False, compare=False)
    look: int | None = None  # Whose numbers these are, if the study has looks.
    p_alone: float | None = None  # As if that had been the only one.

    @property
    def clear(self) -> bool:
        return self.numbers.p_holm < ALPHA

    @property
    def is_modelled(self) -> bool:
        return self.model.method is Method.MODEL

    def as_json(self) -> dict[str, Any]:
        sizes = *vars(self.size).values(), self.standardised, self.model_se
        facts = asdict(self.numbers) | dict(zip(SIZES, sizes, strict=True))
        if not self.is_modelled:  # These would not be on the model's scale.
            facts |= dict.fromkeys(["estimate", "se", "ci_low", "ci_high", "model_se"])
        if self.model.method is Method.SIGN:
            facts |= dict.fromkeys(["df", "t"])
        same = self.equivalence
        tested = (*vars(same).values(), same.is_shown) if same else [None] * len(EQUIVALENCE)
        facts |= zip(EQUIVALENCE, tested, strict=True)
        facts |= {name: getattr(self, name) for name in OF_A_LOOK}
        verdict = {"clear": self.clear, "untested": None, "method": str(self.model.method)}
        return super().as_json() | facts | asdict(self.model) | verdict


def compare(
    pair: Pair, fit: Fitter, margin: float | None, span: float, level: Level
) -> Contrast | Untested:
    """`span` is the greatest difference that the scale allows."""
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
        fitted = fit(pair)
    except Unanswerable as reason:
        return Untested(**vars(basis), reason=str(reason))
    alpha = level(pair, fitted)
    if fitted.model.method is Method.SIGN:
        numbers = _signs(fitted, alpha)
    else:
        numbers = Numbers.of(fitted.difference, fitted.se, fitted.df, alpha)
    ends = numbers.estimate, numbers.ci_low, numbers.ci_high
    size, sd = Interval(*map(fitted.in_points, ends)), fitted.sd or pair.sd
    if fitted.model.method is not Method.MODEL:
        sd = 0  # Such answers have hardly any spread to measure by.
    plain = _plain(pair, fitted)
    seen = plain.in_points(plain.difference) if plain else None
    is_far = seen is not None and abs(seen - size.value) > (size.high - size.low) / 3
    if abs(size.value) > span * 1.001:
        return Untested(**vars(basis), reason=BEYOND)
    return Contrast(
        **vars(basis),
        numbers=numbers,
        size=size.within(span),
        observed=seen if is_far else None,
        as_given=pair.as_given,
        standardised=fitted.difference / sd if sd else None,
        model_se=fitted.model_se or fitted.se,
        equivalence=None if margin is None else _equivalence([fitted, plain], margin),
        model=fitted.model,
        by_item=_by_item(pair, fitted),
        is_side_by_side=pair.is_side_by_side,
        is_leniency_out=pair.is_side_by_side or fitted.leniency is not None,
        residuals=fitted.residuals,
    )


def _plain(pair: Pair, fitted: Estimate) -> Estimate | None:
    if fitted.observed is None or pair.rows.empty:
        return None
    try:
        return fitted.observed()
    except Unanswerable:
        return None


def sign_test(wins: float) -> float:
    """The two-sided p of so many wins and no loss."""
    return min(2 * 0.5**wins, 1)


def _signs(fitted: Estimate, alpha: float) -> Numbers:
    """One system won all of `df` independent tries. The interval is Clopper and Pearson's."""
    tries, lead = fitted.df, fitted.difference
    p, least = sign_test(tries), lead * (2 * (alpha / 2) ** (1 / tries) - 1)
    return Numbers(lead, np.nan, np.nan, np.nan, p, p, min(lead, least), max(lead, least))


def _equivalence(estimates: list[Estimate | None], margin: float) -> Equivalence:
    """A model that fits badly may expect too small a difference, so the plain one must pass too."""
    p = max(_beyond(each, margin) for each in estimates if each)
    return Equivalence(margin, p, p)


def _beyond(fitted: Estimate, margin: float) -> float:
    size = abs(fitted.difference)
    bound = size + 40 * fitted.se  # Beyond it, p is as good as 0.
    if fitted.in_points(size) >= margin and fitted.model.method is Method.SIGN:
        return 1
    if fitted.in_points(bound) > margin:
        bound = brentq(lambda x: fitted.in_points(x) - margin, 0, bound)
    return float(stdtr(fitted.df, (size - bound) / fitted.se))


def _by_item(pair: Pair, fitted: Estimate) -> pd.Series:
    if not pair.common_items:
        return pd.Series([], dtype=float)
    values = pair.ratings
    if not pair.is_side_by_side and fitted.leniency is not None:
        values = values - fitted.leniency
    first, second = (
        np.bincount(pair.codes["item"][side], values[side]) / np.bincount(pair.codes["item"][side])
        for side in (~pair.is_second, pair.is_second)
    )
    # Rounding keeps a tie from tipping either way.
    return pd.Series((second - first).round(9), list(pair.rows["item"].unique()))
