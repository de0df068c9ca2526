"""What a model says about two systems."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from tropelab.statistics.covariates import Slope
from tropelab.statistics.pairs import Pair


class Method(StrEnum):
    MODEL = "model"
    PLAIN = "plain"  # The observed difference, where the model has no finite estimate.
    SIGN = "sign"  # The sign test, where one system always won.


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
    reml: float | None = None
    singular: bool = False
    fallbacks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    variance_components: list[Component] = field(default_factory=list)
    slopes: list[Slope] = field(default_factory=list)  # Of the side, and of covariates.
    thresholds: list[Slope] = field(default_factory=list)
    log_likelihood: float | None = None
    method: Method = Method.MODEL
    systems: int = 2  # That it holds.


@dataclass(frozen=True)
class Estimate:
    """How far the second system is above the first."""

    difference: float
    se: float
    df: float
    model: Model
    in_points: Callable[[float], float] = float  # A difference, from the model's scale.
    model_se: float | None = None  # If the test does not take the model's own.
    # The plain difference in points, where `in_points` is only what a model expects.
    observed: Callable[[], Estimate] | None = None
    sd: float | None = None  # Of one answer on the model's scale; by default as observed.
    residuals: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # For each rating: how far its participant rates above the others.
    leniency: np.ndarray | None = None


Tick = Callable[[], object]  # Called as a fit goes on, for a progress bar.
Fitter = Callable[[Pair], Estimate]
