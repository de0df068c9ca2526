"""Collects the wanted columns from the rows below a table's header."""

from collections.abc import Mapping
from functools import lru_cache

from tropelab.errors import UserError, counted, listing, quote
from tropelab.tables.formats.rows import Nested, Rows
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Header, Wanted, find_header
from tropelab.tables.table import OTHER, Table
from tropelab.tables.text import trim
from tropelab.tables.write import unguard

QUALTRICS_MARK = '{"ImportId":'  # It opens each cell of the last of Qualtrics's three headers.


def read_table(source: Source, wanted: Wanted, others: bool = False) -> Table:
    """Reads the wanted columns and, with `others`, the rest, for `Table.others`."""
    header = find_header(source, wanted)
    places = dict(header.places)
    if others:
        places |= {OTHER + heading: header.find([heading]) for heading in _unused(header, places)}
    return read_below(source, header, places)


def read_below(source: Source, header: Header, places: Mapping[str, list[int]]) -> Table:
    cells_at: dict[int, list[str]] = {place: [] for found in places.values() for place in found}
    targets = [(place, cells.append) for place, cells in cells_at.items()]
    is_csv = not (source.is_workbook or source.is_records)

    @lru_cache(maxsize=None, typed=True)  # So that a million equal cells are one string.
    def clean(cell: str) -> str:
        if isinstance(cell, Nested):
            return cell
        return unguard(trim(cell)) if is_csv else trim(cell)

    numbers: list[int] = []
    notes: list[str] = []
    for number, cells in _body(source, header, notes):
        if len(numbers) < 2 and any(cell.startswith(QUALTRICS_MARK) for cell in cells):
            notes.append(f"Rows {header.number} to {number} were read as Qualtrics's headers.")
            numbers.clear()
            for collected in cells_at.values():
                collected.clear()
            continue
        numbers.append(number)
        for place, append in targets:
            append(clean(cells[place]))
    if not numbers:
        raise UserError(f"{source.name} has a header but no rows")
    for first, *twins in places.values():
        if any(cells_at[twin] != cells_at[first] for twin in twins):
            raise UserError(
                f"{source.name} has two columns named {quote(header.cells[first])}, and they "
                "differ; rename one"
            )
    if unused := _unused(header, places):
        notes.append(f"Columns not used: {listing(unused, 30)}.")
    columns = {name: cells_at[found[0]] for name, found in places.items()}
    headings = {name: trim(header.cells[found[0]]) for name, found in places.items()}
    return Table(source.name, numbers, columns, headings, notes)


def _body(source: Source, header: Header, notes: list[str]) -> Rows:
    """The rows that hold data, each as wide as the header. The others are counted in `notes`."""
    width, above, repeats = len(header.cells), 0, 0
    for number, cells in source.readings()[header.reading]:
        if number == header.number or not trim("".join(cells)):
            continue
        if number < header.number:
            above += 1
            continue
        if len(cells) != width:
            if trim("".join(cells[width:])):
                raise UserError(
                    f"{source.name}, row {number}: there are more cells than headings; "
                    "put quotation marks around text that holds the separator, and give a heading "
                    "to any column of row names"
                )
            cells = (cells + [""] * width)[:width]
        if cells == header.cells:  # Joined files repeat their header.
            repeats += 1
        else:
            yield number, cells
    if above:
        notes.append(f"Left out {counted(above, 'row')} above the header.")
    if repeats:
        notes.append(f"Left out {counted(repeats, 'repetition')} of the header.")


def _unused(header: Header, places: Mapping[str, list[int]]) -> list[str]:
    used = {place for found in places.values() for place in found}
    rest = (trim(cell) for place, cell in enumerate(header.cells) if place not in used)
    return [heading for heading in rest if heading]
