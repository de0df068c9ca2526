"""Whether the difference between two systems depends on a factor.

The test is of the observed differences, in points, whatever the outcome. Log-odds from separate
fits are not comparable, since each has the scale of its own noise (Allison, 1999).
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from tropelab.statistics.analyses import Analysis, Recipe
from tropelab.statistics.clusters import least_squares
from tropelab.statistics.contrasts import ALPHA, NUMBERS, Interval, Numbers
from tropelab.statistics.covariates import Covariates, sides
from tropelab.statistics.families import holm
from tropelab.statistics.pairs import Unanswerable, difference_label


@dataclass(frozen=True)
class Interaction:
    """How much greater a system's lead is at `level` than at `other_level`."""

    system: str
    reference: str
    level: str
    other_level: str
    numbers: Numbers | None = None
    untested: str | None = None
    formula: str = ""

    @property
    def label(self) -> str:
        return difference_label(self.system, self.reference)

    @property
    def clear(self) -> bool:
        return bool(self.numbers and self.numbers.p_holm < ALPHA)

    def as_json(self) -> dict[str, Any]:
        facts = {key: value for key, value in vars(self).items() if key != "numbers"}
        numbers = vars(self.numbers) if self.numbers else dict.fromkeys(NUMBERS)
        return facts | numbers | {"clear": self.clear}


def interactions(
    ratings: pd.DataFrame, by_level: list[Analysis], recipe: Recipe
) -> list[Interaction]:
    """For the comparisons with the reference that have a test at two levels."""
    rows = recipe.outcome.prepared(ratings, recipe.covariates)
    cells = dict(iter(rows.groupby(["level", "system"], observed=True)))
    found = []
    for first, second in combinations(by_level, 2):
        reference, levels = first.systems[0], (str(first.subset.level), str(second.subset.level))
        tested = {contrast.system for contrast in second.with_reference}
        for system in (c.system for c in first.with_reference if c.system in tested):
            parts = [
                recipe.outcome.pair(reference, system, cells[at, reference], cells[at, system]).rows
                for at in levels
            ]
            found.append(_tested(Interaction(system, reference, *levels[::-1]), parts, recipe))
    return found


def _tested(asked: Interaction, parts: list[pd.DataFrame], recipe: Recipe) -> Interaction:
    if any(part.empty for part in parts):
        return replace(asked, untested="they never met at one of those levels")
    rows = pd.concat(parts)
    is_system, is_level = rows["system"] == asked.system, rows["level"] == asked.level
    design = np.c_[is_level, is_system, is_system & is_level].astype(float)
    try:
        side = sides(rows, design)
        # A covariate has a slope for each level, as it has in the levels' own analyses.
        others = [_covariates(part, asked.system, recipe) for part in parts]
        slopes = block_diag(*(each.columns for each in others))
        change, error = least_squares(rows, np.column_stack([*side, slopes, design]))
    except Unanswerable as reason:
        return replace(asked, untested=str(reason))
    in_points = recipe.outcome.in_points
    numbers = Numbers.of(in_points(change), in_points(error.se), error.df)
    ends = Interval(numbers.estimate, numbers.ci_low, numbers.ci_high).within(2 * recipe.span)
    numbers = replace(numbers, ci_low=ends.low, ci_high=ends.high)
    used = dict.fromkeys(f"{name} * level" for each in others for name in each.used)
    formula = " + ".join(["rating ~ system * level", *("is_second" for _ in side), *used])
    return replace(asked, numbers=numbers, formula=formula)


def _covariates(rows: pd.DataFrame, system: str, recipe: Recipe) -> Covariates:
    is_system = (rows["system"] == system).to_numpy(float)[:, None]
    return Covariates.of(rows, recipe.covariates, is_system, sides(rows, is_system))


def adjusted(criteria: list[list[Interaction]]) -> list[list[Interaction]]:
    """They are one family."""
    p_values = iter(holm([each.numbers.p for own in criteria for each in own if each.numbers]))
    return [
        [replace(i, numbers=i.numbers and replace(i.numbers, p_holm=next(p_values))) for i in own]
        for own in criteria
    ]
