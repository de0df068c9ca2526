"""Tables that may also be a plain list, one entry a line."""

import re
from collections.abc import Mapping, Sequence

from tropelab.tables.header import NoHeader, top_rows
from tropelab.tables.read import Table, read_table, trim
from tropelab.tables.source import Source

HAS_CELLS = re.compile(r"\t|[,;]\S")  # In prose, a space follows a comma.


def read_table_or_list(
    source: Source, column: str, optional: Sequence[str], aliases: Mapping[str, Sequence[str]]
) -> Table:
    try:
        return read_table(source, [column], optional, aliases)
    except NoHeader:
        if not (lines := _plain_list(source)):
            raise
        return Table(source.name, list(lines), {column: list(lines.values())})


def _plain_list(source: Source) -> dict[int, str]:
    """Each line by its number, or nothing if the file is a table with other headings."""
    if not (source.is_workbook or source.name.lower().endswith((".csv", ".tsv"))):
        numbered = enumerate(map(trim, source.text.split("\n")), 1)
        lines = {number: line for number, line in numbered if line}
        return {} if len(lines) > 1 and all(map(HAS_CELLS.search, lines.values())) else lines
    tops = [list(top_rows(rows)) for rows in source.readings()]
    if any(sum(map(bool, cells)) > 1 for top in tops for _, cells in top):
        return {}
    first = next(rows for rows, top in zip(source.readings(), tops, strict=True) if top)
    joined = ((number, trim(" ".join(cells))) for number, cells in first)
    return {number: line for number, line in joined if line}
