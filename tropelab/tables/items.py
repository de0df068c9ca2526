"""Items, from a table with an `item` column or from a plain list."""

from collections.abc import Mapping
from dataclasses import dataclass

from tropelab.errors import quote
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.lists import read_table_or_list
from tropelab.tables.table import Table
from tropelab.tables.text import fold

COLUMNS = ("item", "target", "source")
HEADINGS = {"item": ["item", "items", "metaphor", "metaphors", "phrase", "phrases", "text"]}


@dataclass(frozen=True)
class ItemRow:
    text: str
    target: str = ""
    source: str = ""


def item_table(
    source: Source, mapped: Mapping[str, str] | None = None, frequency_column: str | None = None
) -> Table:
    """`mapped` gives the file's own heading for any column that it calls otherwise."""
    frequency = {"frequency": frequency_column} if frequency_column else {}
    wanted = Wanted(COLUMNS[:1], COLUMNS[1:], HEADINGS, {**(mapped or {}), **frequency})
    return read_table_or_list(source, wanted)


def items_of(table: Table, least_conventional: int | None = None) -> list[ItemRow]:
    """`least_conventional` keeps that many of the rarest, in the file's order."""
    texts = table.texts("item")
    targets, sources = (table.columns.get(name, [""] * len(texts)) for name in COLUMNS[1:])
    items = list(map(ItemRow, texts, targets, sources))
    if least_conventional is None:
        return items
    counts = table.amounts("frequency")
    rarest = sorted(range(len(items)), key=counts.__getitem__)[:least_conventional]
    return [items[index] for index in sorted(rarest)]


def refuse_repeats(table: Table) -> None:
    first: dict[str, int] = {}
    for index, text in enumerate(table.texts("item")):
        if (earlier := first.setdefault(fold(text), index)) != index:
            raise table.error(index, "item", f"{quote(text)} repeats row {table.rows[earlier]}")
