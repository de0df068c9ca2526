"""Items, from a table with an `item` column or from a plain list."""

from dataclasses import dataclass

from tropelab.errors import quote
from tropelab.tables.read import NoHeader, Table, fold, read_table, top_rows, trim
from tropelab.tables.source import Source

HEADINGS = {"item": ["item", "items", "metaphor", "metaphors", "phrase", "phrases"]}


@dataclass(frozen=True)
class ItemRow:
    text: str
    target: str = ""
    source: str = ""


def read_items(source: Source, distinct: bool = False) -> list[ItemRow]:
    try:
        table = read_table(source, ["item"], ["target", "source"], HEADINGS)
    except NoHeader:
        if not (lines := _plain_list(source)):
            raise
        table = Table(source.name, list(lines), {"item": list(lines.values())})
    texts = table.texts("item")
    if distinct:
        _refuse_repeats(table)
    blank = [""] * len(texts)
    targets, sources = (table.columns.get(name, blank) for name in ("target", "source"))
    return list(map(ItemRow, texts, targets, sources))


def _plain_list(source: Source) -> dict[int, str]:
    """Each line by its number, or nothing if the file is a table with other headings."""
    if not (source.is_workbook or source.name.lower().endswith((".csv", ".tsv"))):
        lines = enumerate(map(trim, source.text().split("\n")), 1)
        return {number: line for number, line in lines if line}
    tops = [list(top_rows(rows)) for rows in source.readings()]
    if any(sum(map(bool, cells)) > 1 for top in tops for cells in top):
        return {}
    first = next(rows for rows, top in zip(source.readings(), tops, strict=True) if top)
    joined = ((number, trim(" ".join(cells))) for number, cells in first)
    return {number: line for number, line in joined if line}


def _refuse_repeats(table: Table) -> None:
    first: dict[str, int] = {}
    for index, text in enumerate(table.columns["item"]):
        if (earlier := first.setdefault(fold(text), index)) != index:
            raise table.error(index, "item", f"{quote(text)} repeats row {table.rows[earlier]}")
