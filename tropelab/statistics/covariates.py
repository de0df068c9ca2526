"""The columns that a model controls for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tropelab.statistics.pairs import Unanswerable


@dataclass(frozen=True)
class Slope:
    """On the model's scale, for one unit of a number, or for a category against the first."""

    name: str
    estimate: float
    se: float


@dataclass(frozen=True)
class Covariates:
    columns: np.ndarray  # Centred and scaled, with one for each category after the first.
    labels: list[str]
    sds: np.ndarray  # By which they were scaled.
    used: list[str]  # For the formula.
    notes: list[str]

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        names: Sequence[str],
        systems: np.ndarray,
        others: Sequence[np.ndarray] = (),
    ) -> Covariates:
        """`systems` has the model's columns for those, and `others` any more that it has."""
        kept: dict[str, np.ndarray] = {}
        used, notes = [], []
        for name in names:
            before = len(kept)
            for label, column in _expanded(name, rows[name]).items():
                if _adds_to([*others, *kept.values()], column):
                    if not _adds_to([*others, *kept.values(), *systems.T], column):
                        raise Unanswerable(
                            f"{name} follows from the system, so their effects cannot be told apart"
                        )
                    kept[label] = column
            if len(kept) > before:
                used.append(name)
            else:
                notes.append(f"{name} has no variation of its own here, so it is not in the model.")
        columns = np.reshape([*kept.values()], (len(kept), len(rows))).T
        sds = columns.std(axis=0)
        return cls((columns - columns.mean(axis=0)) / sds, list(kept), sds, used, notes)

    def slopes(self, estimates: np.ndarray, variances: np.ndarray) -> list[Slope]:
        numbers = (estimates / self.sds).tolist(), (variances**0.5 / self.sds).tolist()
        return [Slope(*each) for each in zip(self.labels, *numbers, strict=True)]


def sides(rows: pd.DataFrame, columns: np.ndarray) -> list[np.ndarray]:
    """The column for a choice's side, if these are choices and it can be told from the others."""
    if "is_second" not in rows:
        return []
    side = rows["is_second"].to_numpy(float)
    return [side] if _adds_to(list(columns.T), side) else []


def _expanded(name: str, cells: pd.Series) -> dict[str, np.ndarray]:
    if pd.api.types.is_numeric_dtype(cells):
        return {name: cells.to_numpy(float)}
    _, *others = sorted(cells.unique())
    return {f"{name}: {level}": (cells == level).to_numpy(float) for level in others}


def _adds_to(others: list[np.ndarray], column: np.ndarray) -> bool:
    if not np.ptp(column):
        return False
    scaled = (column - column.mean()) / column.std()
    centred = np.reshape([each - each.mean() for each in others], (-1, len(column))).T
    centred = centred / np.maximum(centred.std(axis=0), 1e-300)
    return bool((scaled - centred @ np.linalg.lstsq(centred, scaled)[0]).std() > 1e-6)
