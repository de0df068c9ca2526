"""Reads a table's columns as text, numbers or truth values."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from tropelab.errors import UserError, quote
from tropelab.tables.header import find_header, heading_key
from tropelab.tables.source import Source
from tropelab.tables.write import unguard

T = TypeVar("T")

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "pass", "passed"], True)
TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "fail", "failed"], False)
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
SPACED_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}\b)")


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
    rows, header, places = find_header(source, headings, required)
    if others:
        rest = [place for place, cell in enumerate(header) if place not in places.values()]
        places |= {trim(header[place]): place for place in rest if trim(header[place])}
    keys = [heading_key(cell) for cell in header]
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
