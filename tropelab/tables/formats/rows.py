"""What every format of table is turned into, and how large it may be."""

import math
from collections.abc import Iterator

MAX_BYTES = 200 * 2**20
MAX_COLUMNS = 1000

Rows = Iterator[tuple[int, list[str]]]  # Numbered as a spreadsheet numbers them.


class Nested(str):
    """A JSON list or object, spelled out. It can be compared or passed over, but is no text."""


def as_cell(value: object) -> str:
    """A value from Python, as a table would hold it. One empty cell makes a column's 7 into 7.0."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
