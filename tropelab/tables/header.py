"""Finds the row that names a table's columns, and with it the separator or the sheet."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tropelab.errors import UserError, listing
from tropelab.tables.source import Rows, Source

HEADER_WITHIN = 20


class NoHeader(UserError):
    """No row near the top names all the required columns."""


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def top_rows(rows: Rows) -> Rows:
    with suppress(UserError):  # With the wrong separator, quotation marks seem out of place.
        yield from islice((row for row in rows if any(row[1])), HEADER_WITHIN)


class _Header(NamedTuple):
    """A row that may be the header. The best has the most of our columns, then the most cells."""

    fit: tuple[bool, int, int, int]
    reading: int
    number: int
    cells: list[str]
    places: dict[str, int]


def find_header(
    source: Source, headings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[Rows, list[str], dict[str, int]]:
    """The rows below the header, its cells, and each known column's place among them."""
    found: list[_Header] = []
    for reading, rows in enumerate(source.readings()):
        for number, cells in top_rows(rows):
            keys, places = [heading_key(cell) for cell in cells], {}
            for name, spellings in headings.items():
                if key := next((k for k in map(heading_key, spellings) if k and k in keys), None):
                    places[name] = keys.index(key)
            fit = (set(required) <= set(places), len(places), sum(map(bool, keys)), len(cells))
            found.append(_Header(fit, reading, number, cells, places))
    if not found:
        raise UserError(f"{source.name} is empty, or its first row cannot be read")
    best = max(found, key=lambda header: header.fit)
    if missing := [headings[name][0] for name in required if name not in best.places]:
        has = listing(best.cells, 12)
        raise NoHeader(f"{source.name} has no column {listing(missing)}; it has {has}")
    if source.is_workbook and len({header.reading for header in found if header.fit[0]}) > 1:
        raise UserError(f"{source.name} has several sheets with these columns; keep only one")
    for following in found[found.index(best) + 1 :][:1]:  # The title "Items" above "item".
        best = following if following[:2] == best[:2] else best
    below = (row for row in source.readings()[best.reading] if row[0] > best.number)
    return below, best.cells, best.places
