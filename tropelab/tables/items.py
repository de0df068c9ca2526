"""Items, from a table with an `item` column or from a plain list."""

from dataclasses import dataclass

from tropelab.errors import UserError, quote
from tropelab.tables.lists import read_table_or_list
from tropelab.tables.read import Table, fold
from tropelab.tables.source import Source

HEADINGS = {"item": ["item", "items", "metaphor", "metaphors", "phrase", "phrases", "text"]}


@dataclass(frozen=True)
class ItemRow:
    text: str
    target: str = ""
    source: str = ""


def read_items(
    source: Source,
    distinct: bool = False,
    least_conventional: int | None = None,
    frequency_column: str = "frequency",
) -> list[ItemRow]:
    """`least_conventional` keeps that many of the rarest, in the file's order."""
    aliases = HEADINGS | {"frequency": [frequency_column]}
    table = read_table_or_list(source, "item", ["target", "source", "frequency"], aliases)
    texts = table.texts("item")
    if distinct:
        _refuse_repeats(table)
    blank = [""] * len(texts)
    targets, sources = (table.columns.get(name, blank) for name in ("target", "source"))
    items = list(map(ItemRow, texts, targets, sources))
    if least_conventional is None:
        return items
    if "frequency" not in table:
        raise UserError(f"{source.name} has no column {quote(frequency_column)} to narrow it by")
    counts = table.amounts("frequency")
    rarest = sorted(range(len(items)), key=counts.__getitem__)[:least_conventional]
    return [items[index] for index in sorted(rarest)]


def _refuse_repeats(table: Table) -> None:
    first: dict[str, int] = {}
    for index, text in enumerate(table.columns["item"]):
        if (earlier := first.setdefault(fold(text), index)) != index:
            raise table.error(index, "item", f"{quote(text)} repeats row {table.rows[earlier]}")
