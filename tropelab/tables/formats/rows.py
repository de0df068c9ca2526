"""What every format of table is turned into, and how large it may be."""

from collections.abc import Iterator

MAX_BYTES = 200 * 2**20
MAX_COLUMNS = 1000

Rows = Iterator[tuple[int, list[str]]]  # Numbered as a spreadsheet numbers them.


class Nested(str):
    """A JSON list or object, spelled out. It can be compared or passed over, but is no text."""
