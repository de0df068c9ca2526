"""A table's columns as text, numbers or truth values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from tropelab.errors import UserError, counted, listing, quote
from tropelab.tables.formats.rows import Nested
from tropelab.tables.text import fold

Carried = tuple[tuple[str, str], ...]  # Headings in order, each with a cell that is not empty.

OTHER = "other: "  # Begins the name of a column that nobody asked for, before its heading.
MOST_CARRIED = 100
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
    headings: dict[str, str] = field(default_factory=dict)  # The file's own, by column.
    notes: list[str] = field(default_factory=list)  # What was left out or assumed, in sentences.

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def error(self, index: int, column: str, problem: str) -> UserError:
        heading = self.headings.get(column, column)
        return UserError(f"{self.name}, row {self.rows[index]}, column {heading}: {problem}")

    def named_notes(self, *more: str) -> list[str]:
        return [f"{self.name}: {note}" for note in (*self.notes, *more)]

    def keeping(self, wanted: Sequence[bool], why: str) -> Table:
        """The wanted rows, with a note that counts the others."""
        note = f"Left out {counted(len(self.rows) - sum(wanted), 'row')} {why}."
        if not any(wanted):
            raise UserError(f"{self.name} has no row to read. {note}")
        columns = {name: list(compress(cells, wanted)) for name, cells in self.columns.items()}
        rows = list(compress(self.rows, wanted))
        return replace(self, rows=rows, columns=columns, notes=[*self.notes, note])

    def parse[T](self, column: str, read: Callable[[str], T]) -> list[T]:
        """Applies `read` once to each distinct cell. Its ValueError says what is wrong."""
        cells = self.columns[column]
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(cell)
            except ValueError as error:
                raise self.error(cells.index(cell), column, str(error)) from None
        return [values[cell] for cell in cells]

    def others(self) -> dict[str, str]:
        """The names of the columns that were not asked for, by their headings."""
        return {self.headings[name]: name for name in self.columns if name.startswith(OTHER)}

    def carried(self, *more: str) -> list[Carried]:
        """Each row's cells in those columns and in `more`, which only pass through."""
        names = self.others() | {self.headings[name]: name for name in more if name in self}
        if len(names) > MOST_CARRIED:
            raise UserError(f"{self.name} has more than the limit of {MOST_CARRIED} other columns")
        columns = [(heading, self.columns[names[heading]]) for heading in sorted(names)]
        return [
            tuple((heading, str(cells[row])) for heading, cells in columns if cells[row])
            for row in range(len(self.rows))
        ]

    def has_values(self, column: str) -> bool:
        return any(self.columns.get(column, ()))

    def texts(self, column: str, may_be_empty: bool = False) -> list[str]:
        """Here "NA" and "null" are text like any other."""
        cells = self.columns[column]
        if "" in cells and not may_be_empty:
            raise self.error(cells.index(""), column, "the cell is empty")
        if nested := [cell for cell in set(cells) if isinstance(cell, Nested)]:
            problem = (
                "this is a list or a record, where one text is needed. Give each row a record of "
                'its own, as pandas does with orient="records"'
            )
            raise self.error(min(map(cells.index, nested[:20])), column, problem)
        return cells

    def names(
        self, column: str, beside: Sequence[str] = (), are_twins_errors: bool = True
    ) -> list[str]:
        """Like `texts`, with spellings that differ only as `fold` allows made the commonest one.

        Two spellings that keep occurring with the same values of the columns `beside` are not a
        slip, but two things.
        """
        commonest: dict[str, str] = {}
        for cell, _ in Counter(self.texts(column)).most_common():
            commonest.setdefault(fold(cell), cell)
        names = self.parse(column, lambda cell: commonest[fold(cell)])
        cells = self.columns[column]
        if variants := {
            cell: name for cell, name in zip(cells, names, strict=True) if cell != name
        }:
            if are_twins_errors:
                self._refuse_twins(column, variants, beside)
            note = f"Read as another spelling of the same {column}: {listing(variants)}."
            if note not in self.notes:
                self.notes.append(note)
        return names

    def _refuse_twins(self, column: str, variants: dict[str, str], beside: Sequence[str]) -> None:
        cells, others = self.columns[column], [self.columns[n] for n in beside if n in self]
        company: dict[str, set[tuple]] = defaultdict(set)
        for cell, *values in zip(cells, *others, strict=True):
            company[cell].add(tuple(values))
        for variant, name in variants.items():
            if len(company[variant] & company[name]) >= max(2, 0.9 * len(company[variant])):
                problem = (
                    f"{quote(variant)} and {quote(name)} differ only in case, spacing or a full "
                    "stop, but each has rows of its own; rename one, or spell them alike"
                )
                raise self.error(cells.index(variant), column, problem)

    def numbers(
        self, column: str, low: float, high: float, rule: str, has_thousands: bool = True
    ) -> list[float | None]:
        """Numbers with a decimal point or comma, and None for a missing one."""
        plain_cells = "".join(c for c in set(self.columns[column]) if not THOUSANDS.fullmatch(c))
        decimal_marks = set(plain_cells) & {".", ","}

        def read(cell: str) -> float | None:
            if cell.lower() in MISSING:
                return None
            plain = SPACED_THOUSANDS.sub("", cell).replace("−", "-")
            if (
                high >= 1000
                and (has_thousands or "," in plain)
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
