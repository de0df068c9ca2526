"""Finds the row that names a table's columns, and with it the separator or the sheet."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from tropelab.errors import UserError, listing, quote
from tropelab.tables.formats.rows import Rows
from tropelab.tables.formats.source import Source
from tropelab.tables.text import fold, heading_key, trim

HEADER_WITHIN = 20


class NoHeader(UserError):
    """No row near the top names all the required columns."""


@dataclass(frozen=True)
class Wanted:
    """The columns to read, and the headings that may stand for them."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    mapped: Mapping[str, str] = field(default_factory=dict)  # As the user named them.

    @property
    def needed(self) -> list[str]:
        return list(dict.fromkeys([*self.required, *self.mapped]))

    def spellings(self, name: str) -> Sequence[str]:
        return [self.mapped[name]] if name in self.mapped else self.aliases.get(name, [name])


class Header:
    """A row that may be the header, in one reading of the file."""

    def __init__(self, reading: int, number: int, cells: list[str], wanted: Wanted) -> None:
        self.reading, self.number, self.cells = reading, number, cells
        self._indexes: dict[Callable, dict[str, list[int]]] = {}
        for likeness in (trim, fold, heading_key):
            self._indexes[likeness] = defaultdict(list)
            for place, cell in enumerate(cells):
                self._indexes[likeness][likeness(cell)].append(place)
        # Several places mean that a heading is repeated.
        self.places = {
            name: found
            for name in (*wanted.needed, *wanted.optional)
            if (found := self.find(wanted.spellings(name), exact_first=name in wanted.mapped))
        }
        self.missing = [name for name in wanted.needed if name not in self.places]

    def find(self, spellings: Sequence[str], exact_first: bool = True) -> list[int]:
        """The places of the cells that are most like the first spelling that any is like."""
        likenesses = (trim, fold, heading_key) if exact_first else (fold, heading_key)
        for spelling in spellings:
            for likeness in likenesses:
                if (key := likeness(spelling)) and key in self._indexes[likeness]:
                    return self._indexes[likeness][key]
        return []

    @property
    def fit(self) -> tuple[bool, int, int, int]:
        return not self.missing, len(self.places), sum(map(bool, self.cells)), len(self.cells)


def top_rows(rows: Rows) -> Rows:
    with suppress(UserError):  # With the wrong separator, quotation marks seem out of place.
        yield from islice((row for row in rows if any(row[1])), HEADER_WITHIN)


def best_header(source: Source, wanted: Wanted) -> Header:
    """The row with the most wanted columns, and then the most cells. It may lack some."""
    found = [
        Header(reading, number, cells, wanted)
        for reading, rows in enumerate(source.readings())
        for number, cells in (islice(rows, 1) if source.is_records else top_rows(rows))
    ]
    if not found:
        for _ in source.readings()[0]:  # If its first row cannot be read, this says why.
            pass
        raise UserError(f"{source.name} is empty")
    if source.is_workbook and len({header.reading for header in found if not header.missing}) > 1:
        raise UserError(f"{source.name} has several sheets with these columns; keep only one")
    return max(found, key=lambda header: header.fit)


def find_header(source: Source, wanted: Wanted) -> Header:
    """The header, with every needed column in a place of its own."""
    header = best_header(source, wanted)
    if header.missing:
        lacking = listing(wanted.spellings(name)[0] for name in header.missing)
        has = listing(filter(None, header.cells), 12)
        raise NoHeader(f"{source.name} has no column {lacking}; it has {has}")
    owners: dict[int, str] = {}
    for name, (place, *_) in list(header.places.items()):
        if owners.setdefault(place, name) == name:
            continue
        if name in wanted.needed:
            raise UserError(
                f"{source.name}: the column {quote(header.cells[place])} cannot be both "
                f"{owners[place]} and {name}"
            )
        del header.places[name]  # As with a file's "rank" that the user has named as the rating.
    return header
