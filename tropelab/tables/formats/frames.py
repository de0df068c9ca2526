"""A pandas DataFrame as the source of a table, so that it is read by the rules for files."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tropelab.errors import UserError
from tropelab.tables.formats.rows import MAX_COLUMNS, Nested, Rows, as_cell
from tropelab.tables.formats.source import Source

NAME = "the DataFrame"
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, kw_only=True)
class FrameSource(Source):
    """Its rows are numbered from 0, as `iloc` numbers them. Its bytes serve only for a hash."""

    frame: pd.DataFrame

    @classmethod
    def of(cls, frame: pd.DataFrame) -> FrameSource:
        """An index that has a name is a column like any other."""
        if frame.shape[1] > MAX_COLUMNS:
            raise UserError(f"{NAME} has more than the limit of {MAX_COLUMNS:,} columns")
        if named := [name for name in frame.index.names if name and name not in frame.columns]:
            frame = frame.reset_index(named)
        data = frame.to_csv(index=False).encode(errors="replace")
        return cls(NAME, data, frame=frame)

    @property
    def is_workbook(self) -> bool:
        return False

    @property
    def is_records(self) -> bool:
        return True

    def readings(self) -> list[Rows]:
        return [self._rows()]

    def _rows(self) -> Rows:
        yield -1, [_text(heading) for heading in self.frame.columns]
        for start in range(0, len(self.frame), ROWS_AT_ONCE):
            part = self.frame.iloc[start : start + ROWS_AT_ONCE]
            columns = [_cells(column) for _, column in part.items()]
            yield from enumerate(map(list, zip(*columns, strict=True)), start)


def _cells(column: pd.Series) -> Iterator[str]:
    for value, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True):
        yield "" if is_missing else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        return Nested(value)
    return unicodedata.normalize("NFC", as_cell(value)).replace("\r\n", "\n")
