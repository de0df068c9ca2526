"""Tables that may also be a plain list, one entry a line, with or without a heading."""

import re

from tropelab.errors import UserError, counted, quote
from tropelab.tables.formats.source import Source
from tropelab.tables.header import HEADER_WITHIN, Header, Wanted, best_header, top_rows
from tropelab.tables.read import read_table
from tropelab.tables.table import Table
from tropelab.tables.text import heading_key, trim
from tropelab.tables.write import unguard

HAS_CELLS = re.compile(r"\t|[,;]\S")  # In prose, a space follows a comma.

Lines = list[tuple[int, str]]  # Those that are not empty, with their numbers.


def read_table_or_list(source: Source, wanted: Wanted, others: bool = False) -> Table:
    """A list stands for a table that has only the one required column."""
    (column,) = wanted.required
    header = best_header(source, wanted)
    is_mapped_elsewhere = any(name in wanted.mapped for name in header.missing)
    if source.is_records or is_mapped_elsewhere or not (lines := _single_column(source, header)):
        return read_table(source, wanted, others)
    start = _first_entry(source, lines, wanted)
    if not lines[start:]:
        raise UserError(f"{source.name} has a header but no rows")
    notes = []
    if start > 1:
        notes.append(f"Left out {counted(start - 1, 'row')} above the header.")
    elif not start and _is_sheet(source):
        notes.append(f"It has no heading, so {quote(lines[0][1])} is the first {column}.")
    numbers, entries = map(list, zip(*lines[start:], strict=True))
    return Table(source.name, numbers, {column: entries}, notes=notes)


def _is_sheet(source: Source) -> bool:
    return source.is_workbook or source.suffix in (".csv", ".tsv")


def _single_column(source: Source, header: Header) -> Lines:
    """The file's lines, or none if it has several columns."""
    top = list(top_rows(source.readings()[header.reading]))
    is_wide = [sum(map(bool, cells)) > 1 for number, cells in top if number >= header.number]
    if _is_sheet(source):
        if any(is_wide):
            return []
        rows = source.readings()[header.reading]
        lines = [(number, unguard(trim(" ".join(cells)))) for number, cells in rows]
        return [line for line in lines if line[1]]
    if not header.missing and sum(is_wide) > len(is_wide) / 2:
        return []
    lines = [line for line in enumerate(map(trim, source.text.split("\n")), 1) if line[1]]
    return [] if len(lines) > 1 and all(HAS_CELLS.search(text) for _, text in lines) else lines


def _first_entry(source: Source, lines: Lines, wanted: Wanted) -> int:
    """How many lines are title and heading. A word such as "text" may be either, or an entry."""
    (column,) = wanted.required
    headings = {heading_key(spelling) for spelling in wanted.spellings(column)}
    keys = [heading_key(text) for _, text in lines[:HEADER_WITHIN]]
    is_word = [len(text.split()) == 1 for _, text in lines[:HEADER_WITHIN]]

    def unclear(at: int) -> UserError:
        return UserError(
            f"{source.name}, row {lines[at][0]}: {quote(lines[at][1])} may be a heading or an "
            f"entry. Remove any title and heading, and write {quote(column)} as the first row"
        )

    at = next((at for at, key in enumerate(keys) if key in headings), None)
    if at is None:
        stands_out = lines[0][1].endswith(":") or (is_word[0] and not any(is_word[1:]))
        if stands_out and len(lines) > 3:
            raise unclear(0)
        return 0
    is_named = column in wanted.mapped or keys[at] == column
    if keys[at + 1 : at + 2] == [column] and not is_named:  # The title "Items" above "item".
        return at + 2
    is_among_words = sum(is_word) > len(is_word) / 2 and all(is_word[:at])
    is_set_apart = lines[at][0] > lines[at - 1][0] + 1 if at else _is_sheet(source)
    is_plural = keys[at].endswith("s")
    signs = sum([is_named or is_plural, is_set_apart, not is_among_words, at == 0])
    if signs >= 2:
        again = [k for k in range(at + 1, len(lines)) if lines[k][1] == lines[at][1]]
        if again and not (is_named and is_among_words):
            raise unclear(again[0])
        return at + 1
    if at and is_among_words:
        return 0
    raise unclear(at)
