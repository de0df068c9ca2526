"""The ratings that one comparison rests on, and whether they are enough for a test."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from tropelab.errors import UserError, counted

GROUPS = ("item", "participant")
# With fewer, how much they differ is too poorly known. A table that has fewer in all is a study
# of those few, and each system then needs all of them.
FEWEST = {"item": 5, "participant": 3}
FEW_LEVELS = 5
SIDES = ["opponent", "is_second"]  # The columns that only choices have.


class Unanswerable(UserError):
    """These ratings cannot say how the systems differ. The message says why."""


def by_system(group: str) -> str:
    """The grouping that has a level for each of the group's levels with each system."""
    return f"{group}:system"


def caution_about(group: str, levels: int) -> str:
    """What to say if a group has few levels."""
    if levels == 1:
        return f"There is only one {group}, so the result holds for that {group} alone."
    if levels < FEW_LEVELS:
        return (
            f"With only {levels} {group}s, how much they differ is barely known, so the result "
            f"may not hold for other {group}s."
        )
    return ""


def difference_label(system: str, reference: str) -> str:
    return f"{system} − {reference}"


@dataclass(frozen=True)
class Pair:
    """Two systems' ratings of the items that both have or, if there are none, of all theirs."""

    reference: str
    system: str
    rows: pd.DataFrame  # Those of the reference first.
    is_second: np.ndarray  # For each row: whether it is `system`'s.
    common_items: int
    all_items: int
    in_all: Mapping[str, int] = field(default_factory=dict)  # The analysis's items and people.

    @classmethod
    def of(cls, reference: str, system: str, first: pd.DataFrame, second: pd.DataFrame) -> Pair:
        rows = pd.concat([first, second], ignore_index=True)
        is_second = np.arange(len(rows)) >= len(first)
        codes, items = pd.factorize(rows["item"])
        common = np.intersect1d(codes[is_second], codes[~is_second])
        if 0 < len(common) < len(items):
            kept = np.isin(codes, common)
            rows, is_second = rows[kept], is_second[kept]
        return cls(reference, system, rows, is_second, len(common), len(items))

    @property
    def label(self) -> str:
        return difference_label(self.system, self.reference)

    @cached_property
    def ratings(self) -> np.ndarray:
        return self.rows["rating"].to_numpy(float)

    @cached_property
    def codes(self) -> dict[str, np.ndarray]:
        """Each row's level, from 0, in every grouping that a model may name."""
        codes = {group: pd.factorize(self.rows[group])[0] for group in GROUPS}
        cells = {by_system(g): pd.factorize(2 * codes[g] + self.is_second)[0] for g in GROUPS}
        pages = pd.factorize(codes["item"] * len(self.rows) + codes["participant"])[0]
        return codes | cells | {"page": pages, "row": np.arange(len(self.rows))}

    def levels(self, grouping: str) -> int:
        return int(self.codes[grouping].max(initial=-1)) + 1

    def levels_of_each(self, grouping: str) -> list[int]:
        """How many the reference has, and how many the other system has."""
        codes = self.codes[grouping]
        return [len(np.unique(codes[side])) for side in (~self.is_second, self.is_second)]

    @property
    def is_side_by_side(self) -> bool:
        """Whether everyone rated both systems equally often on each of their items."""
        return not np.bincount(self.codes["page"], 2 * self.is_second - 1).any()

    @property
    def as_given(self) -> float | None:
        """The difference of the two plain means. Rounding keeps a tie from tipping either way."""
        if self.rows.empty:
            return None
        first, second = (self.ratings[side].mean() for side in (~self.is_second, self.is_second))
        return round(float(second - first), 9)

    @property
    def sd(self) -> float:
        """Of single ratings, pooled within the two systems."""
        sides = self.ratings[self.is_second], self.ratings[~self.is_second]
        squares = sum(np.var(side) * len(side) for side in sides)
        return float(squares / max(len(self.rows) - 2, 1)) ** 0.5

    def require_enough(self) -> None:
        if 0 < self.common_items < min(FEWEST["item"], self.in_all["item"]):
            common = counted(self.common_items, "item")
            raise Unanswerable(f"they have only {common} in common, which is too few")
        names = self.reference, self.system
        self.require_each(
            {g: dict(zip(names, self.levels_of_each(g), strict=True)) for g in GROUPS}
        )
        if not any(np.ptp(self.ratings[side]) for side in (self.is_second, ~self.is_second)):
            raise Unanswerable("each system's ratings are all the same, so their spread is unknown")

    def require_each(self, counts: Mapping[str, Mapping]) -> None:
        """`counts` has the number of items, and of participants, for each system."""
        for group in GROUPS:
            for name in (self.reference, self.system):
                if (count := counts[group][name]) < min(FEWEST[group], self.in_all[group]):
                    raise Unanswerable(f"{name} has only {counted(count, group)}, which is too few")
