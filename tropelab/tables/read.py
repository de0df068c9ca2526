"""Finds a table's header and gives its columns as text, numbers or truth values."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeVar

from tropelab.errors import UserError, listing, quote
from tropelab.tables.source import Rows, Source
from tropelab.tables.write import unguard

T = TypeVar("T")

HEADER_WITHIN = 20
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "pass", "passed"], True)
TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "fail", "failed"], False)
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
SPACED_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}\b)")


class NoHeader(UserError):
    """No row near the top names all the required columns."""


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[int]
    columns: dict[str, list[str]]

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def error(self, index: int, column: str, problem: str) -> UserError:
        return UserError(f"{self.name}, row {self.rows[index]}, column {column}: {problem}")

    def parse(self, column: str, read: Callable[[str], T]) -> list[T]:
        """Applies `read` once to each distinct cell. Its ValueError says what is wrong."""
        cells = self.columns[column]
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(cell)
            except ValueError as error:
                raise self.error(cells.index(cell), column, str(error)) from None
        return [values[cell] for cell in cells]

    def texts(self, column: str) -> list[str]:
        """A column in which no cell may be empty. "NA" and "null" are text like any other."""
        cells = self.columns[column]
        if "" in cells:
            raise self.error(cells.index(""), column, "the cell is empty")
        return cells

    def names(self, column: str) -> list[str]:
        """Like `texts`, with spellings that differ only as `fold` allows made the commonest one."""
        commonest: dict[str, str] = {}
        for cell, _ in Counter(self.texts(column)).most_common():
            commonest.setdefault(fold(cell), cell)
        return self.parse(column, lambda cell: commonest[fold(cell)])

    def numbers(self, column: str, low: float, high: float, rule: str) -> list[float | None]:
        """Numbers with a decimal point or comma, and None for a missing one."""
        plain_cells = "".join(c for c in set(self.columns[column]) if not THOUSANDS.fullmatch(c))
        decimal_marks = set(plain_cells) & {".", ","}

        def read(cell: str) -> float | None:
            if cell.lower() in MISSING:
                return None
            plain = SPACED_THOUSANDS.sub("", cell).replace("−", "-")
            if (
                high >= 1000
                and (found := THOUSANDS.fullmatch(plain))
                and found[1] not in decimal_marks
            ):
                raise ValueError(f"{quote(cell)} can be read two ways; remove thousands separators")
            if not NUMBER.fullmatch(plain):
                raise ValueError(f"{quote(cell)} is not a number; {rule}")
            value = float(plain.replace(",", "."))
            if not low <= value <= high:
                raise ValueError(f"{quote(cell)} is out of range; {rule}")
            return value

        return self.parse(column, read)

    def amounts(self, column: str) -> list[float]:
        """Counts or weights: none missing, and none below 0."""
        values = self.numbers(column, 0, math.inf, "write a number of 0 or more")
        if None in values:
            raise self.error(values.index(None), column, "the number is missing; write 0 for none")
        return [value or 0.0 for value in values]

    def ranks(self, column: str) -> list[int]:
        rule = "the best rank is 1, the next is 2"
        values = self.numbers(column, 1, 999, rule)
        for value in set(values):
            if value is None or value % 1:
                raise self.error(values.index(value), column, f"this is no rank; {rule}")
        return [int(value or 0) for value in values]

    def truths(self, column: str) -> list[bool]:
        def read(cell: str) -> bool:
            if cell.lower() not in TRUTH:
                raise ValueError(f"{quote(cell)} is neither true nor false")
            return TRUTH[cell.lower()]

        return self.parse(column, read)


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def trim(cell: str) -> str:
    return cell.strip().strip("\u200b\ufeff")


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    others: bool = False,
) -> Table:
    """Reads the named columns and, with `others`, the rest under their own headings.

    `aliases` gives the headings that may stand for a column.
    """
    headings = {name: (aliases or {}).get(name, [name]) for name in (*required, *optional)}
    rows, header, places = _find_header(source, headings, required)
    if others:
        rest = [place for place, cell in enumerate(header) if place not in places.values()]
        places |= {trim(header[place]): place for place in rest if trim(header[place])}
    keys = [_key(cell) for cell in header]
    for place in places.values():
        if keys.count(keys[place]) > 1:
            raise UserError(f"{source.name} has two columns named {quote(header[place])}")
    numbers: list[int] = []
    columns: dict[str, list[str]] = {name: [] for name in places}
    targets = [(place, columns[name].append) for name, place in places.items()]
    # Each distinct cell is cleaned once, so that a million equal cells are one string.
    clean = cache(trim if source.is_workbook else lambda cell: unguard(trim(cell)))
    width = len(header)
    for number, cells in rows:
        if len(cells) != width:
            if trim("".join(cells[width:])):
                raise UserError(
                    f"{source.name}, row {number}: there are more cells than headings; "
                    "put quotation marks around text that holds the separator"
                )
            cells = (cells + [""] * width)[:width]
        if cells != header and trim("".join(cells)):  # Joined files repeat their header.
            numbers.append(number)
            for place, append in targets:
                append(clean(cells[place]))
    if not numbers:
        raise UserError(f"{source.name} has a header but no rows")
    return Table(source.name, numbers, columns)


def _key(heading: str) -> str:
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


def _find_header(
    source: Source, headings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[Rows, list[str], dict[str, int]]:
    found: list[_Header] = []
    for reading, rows in enumerate(source.readings()):
        for number, cells in top_rows(rows):
            keys, places = [_key(cell) for cell in cells], {}
            for name, spellings in headings.items():
                if key := next((k for k in map(_key, spellings) if k and k in keys), None):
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
