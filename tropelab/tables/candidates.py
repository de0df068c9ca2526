"""Systems' outputs that were made elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from tropelab.errors import counted, listing, quote
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.items import ItemRow
from tropelab.tables.read import read_table
from tropelab.tables.table import Carried, Table
from tropelab.tables.text import fold

COLUMNS = ("item", "system", "candidate", "rank")
OF_ITEMS = ("context", "group", "condition")
ALIKE = (
    "An item has the same candidates in every context, so give each once, and the contexts in an "
    "items table. If they must differ, make each whole passage an item. Or rename this column if "
    "it describes the candidate"
)


class CandidateRow(NamedTuple):
    item: str
    system: str
    rank: int
    text: str  # Empty if the system gave nothing for this item.
    carried: Carried = ()


def candidate_table(source: Source, mapped: Mapping[str, str] | None = None) -> Table:
    """It may also have the columns that describe an item."""
    wanted = Wanted(COLUMNS[:3], (*COLUMNS[3:], *OF_ITEMS), mapped=mapped or {})
    return read_table(source, wanted, others=True)


def items_in(candidates: Table) -> list[ItemRow]:
    """With what their rows say about them, where that is the same in all an item's rows."""
    texts = candidates.names("item", ["system"])
    described: dict[str, dict] = {text: {} for text in texts}
    for name in OF_ITEMS:
        for text, cell in _by_item(candidates, texts, name).items():
            described[text][name] = cell
    return [ItemRow(text, **cells) for text, cells in described.items()]


def _by_item(table: Table, texts: list[str], name: str) -> dict[str, str]:
    """An empty cell stands for the one that another of the item's rows has."""
    first: dict[str, int] = {}
    cells = table.texts(name, may_be_empty=True) if name in table else []
    for index, (text, cell) in enumerate(zip(texts, cells, strict=False)):
        if cell and fold(cells[earlier := first.setdefault(text, index)]) != fold(cell):
            problem = f"row {table.rows[earlier]} gives {quote(text)} another {name}. {ALIKE}"
            raise table.error(index, name, problem)
    return {text: cells[index] for text, index in first.items()}


def best_candidates(
    table: Table, items: list[ItemRow], per_system: int
) -> tuple[list[CandidateRow], list[str]]:
    """Each system's best for each item, and notes on the rest."""
    texts, rows, beyond, blank = table.texts("candidate", may_be_empty=True), [], 0, 0
    _refuse_candidates_by_context(table, items)
    carried = table.carried(*_unlike(table, items))
    for (item, system), group in _ranked(table, items).items():
        given = [(rank, index) for rank, index in sorted(group.items()) if texts[index]]
        if not given:
            rows.append(CandidateRow(item, system, 1, ""))
            continue
        blank += len(group) - len(given)
        beyond += len(given[per_system:])
        seen: dict[str, int] = {}
        for rank, index in given[:per_system]:
            if (earlier := seen.setdefault(texts[index], index)) != index:
                problem = f"this system gave {quote(texts[index])} in row {table.rows[earlier]} too"
                raise table.error(index, "candidate", problem)
            rows.append(CandidateRow(item, system, rank, texts[index], carried[index]))
    notes = []
    if lacking := list(dict.fromkeys(row.item for row in rows if not row.text)):
        notes.append(
            f"These items are left out, as a system's output is empty: {listing(lacking)}."
        )
    if blank:
        notes.append(f"Left out {counted(blank, 'empty candidate')} of systems that gave others.")
    if beyond:
        notes.append(
            f"Left out {counted(beyond, 'candidate')} beyond a system's best {per_system}."
        )
    return rows, table.named_notes(*notes)


def _refuse_candidates_by_context(table: Table, items: list[ItemRow]) -> None:
    """A candidate that is meant for one of its item's contexts would be shown in the others."""
    for name in OF_ITEMS:
        known = Counter(text for text, _ in {(fold(i.text), fold(getattr(i, name))) for i in items})
        pairs = zip(table.columns["item"], table.columns.get(name, ()), strict=False)
        for index, (text, cell) in enumerate(pairs):
            if cell and known[fold(text)] > 1:
                raise table.error(index, name, f"{quote(text)} has several of these. {ALIKE}")


def _unlike(table: Table, items: list[ItemRow]) -> list[str]:
    """The columns named for an item's that do not say what the items' own table says."""
    texts = [fold(text) for text in table.columns["item"]]
    unlike = []
    for name in OF_ITEMS:
        known = {(fold(item.text), fold(getattr(item, name))) for item in items}
        pairs = zip(texts, table.columns.get(name, ()), strict=False)
        if any(cell and (text, fold(cell)) not in known for text, cell in pairs):
            unlike.append(name)
    return unlike


def _ranked(table: Table, items: list[ItemRow]) -> dict[tuple[str, str], dict[int, int]]:
    """For each item and system, its rows by `rank`, or else in the file's order."""
    known = {fold(item.text): item.text for item in items}

    def find(text: str) -> str:
        if fold(text) not in known:
            raise ValueError(f"{quote(text)} is not among the study's items")
        return known[fold(text)]

    ranks = table.ranks("rank") if table.has_values("rank") else None
    groups: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    table.names("item", ["system"])  # For what it refuses and notes.
    keys = zip(table.parse("item", find), table.names("system", ["item"]), strict=True)
    for index, key in enumerate(keys):
        rank = ranks[index] if ranks else len(groups[key]) + 1
        if (earlier := groups[key].setdefault(rank, index)) != index:
            problem = f"row {table.rows[earlier]} has the same item, system and rank"
            raise table.error(index, "rank", problem)
    return groups
