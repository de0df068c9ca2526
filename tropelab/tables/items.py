"""Items, from a table with an `item` column or from a plain list."""

from collections.abc import Mapping
from dataclasses import dataclass

from tropelab.errors import quote
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.lists import read_table_or_list
from tropelab.tables.table import Carried, Table
from tropelab.tables.text import fold, heading_key

COLUMNS = ("item", "target", "source", "context", "group", "condition")
HEADINGS = {"item": ["item", "items", "metaphor", "metaphors", "phrase", "phrases", "text"]}


@dataclass(frozen=True)
class ItemRow:
    text: str
    target: str = ""
    source: str = ""
    context: str = ""  # The passage that it stands in. One text may be listed in several.
    group: str = ""  # Of which one person sees at most one item.
    condition: str = ""
    carried: Carried = ()

    def cells(self) -> dict[str, str]:
        """By heading."""
        own = self.text, self.target, self.source, self.context, self.group, self.condition
        return dict(self.carried) | dict(zip(COLUMNS, own, strict=True))

    def filled(self) -> dict[str, str]:
        """The cells that are not empty, by `heading_key`."""
        return {heading_key(heading): cell for heading, cell in self.cells().items() if cell}


def item_table(
    source: Source, mapped: Mapping[str, str] | None = None, frequency_column: str | None = None
) -> Table:
    """`mapped` gives the file's own heading for any column that it calls otherwise."""
    frequency = {"frequency": frequency_column} if frequency_column else {}
    wanted = Wanted(COLUMNS[:1], COLUMNS[1:], HEADINGS, {**(mapped or {}), **frequency})
    return read_table_or_list(source, wanted, others=True)


def items_of(table: Table, least_conventional: int | None = None) -> list[ItemRow]:
    """`least_conventional` keeps that many of the rarest, in the file's order."""
    texts = table.texts("item")
    cells = (_cells(table, name) for name in COLUMNS[1:])
    items = [ItemRow(*row) for row in zip(texts, *cells, table.carried("frequency"), strict=True)]
    if least_conventional is None:
        return items
    counts = table.amounts("frequency")
    rarest = sorted(range(len(items)), key=counts.__getitem__)[:least_conventional]
    return [items[index] for index in sorted(rarest)]


def _cells(table: Table, name: str) -> list[str]:
    return table.texts(name, may_be_empty=True) if name in table else ["" for _ in table.rows]


def refuse_repeats(table: Table) -> None:
    """A text may come again only in another context, and then spelled the same."""
    first: dict[tuple[str, str], int] = {}
    spellings: dict[str, int] = {}
    texts = table.texts("item")
    for index, (text, context) in enumerate(zip(texts, _cells(table, "context"), strict=True)):
        if (earlier := first.setdefault((fold(text), fold(context)), index)) != index:
            raise table.error(index, "item", f"{quote(text)} repeats row {table.rows[earlier]}")
        if texts[earlier := spellings.setdefault(fold(text), index)] != text:
            problem = f"{quote(text)} is spelled otherwise in row {table.rows[earlier]}"
            raise table.error(index, "item", problem)
