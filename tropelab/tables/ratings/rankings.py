"""A table with a rank for each system, as a table of choices."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from tropelab.errors import UserError, counted, quote
from tropelab.tables.ratings.choices import SIDES, TIE
from tropelab.tables.ratings.shapes import FURTHER
from tropelab.tables.table import Table
from tropelab.tables.text import fold

MOST_RANKED = 100
LONGEST_USUAL = 10  # A table may have been cut down to a few of the systems that were ranked.
MOST_CHOICES = 2_000_000
NOTE = "Each ranking counts as a choice for every two of its systems, with 1 as the best rank."


def as_choices(table: Table) -> Table:
    """The order in which systems were shown is unknown, so two stand in their names' order."""
    ranks, systems = table.ranks("rank"), table.texts("system")
    _refuse_scores(table, ranks, len(set(systems)))
    keys = [table.columns[name] for name in ("participant", "item", "criterion") if name in table]
    pages: dict[tuple, dict[str, int]] = defaultdict(dict)
    for index, key in enumerate(zip(*keys, strict=True)):
        page = pages[tuple(map(fold, key))]
        if (earlier := page.setdefault(fold(systems[index]), index)) != index:
            problem = f"this participant ranks {quote(systems[index])} for this item in row"
            raise table.error(index, "system", f"{problem} {table.rows[earlier]} too")
    sizes = list(map(len, pages.values()))
    if max(sizes) > MOST_RANKED or sum(n * (n - 1) // 2 for n in sizes) > MOST_CHOICES:
        raise UserError(
            f"{table.name} is past the limit of {MOST_RANKED} systems in one ranking, or "
            f"{MOST_CHOICES:,} pairs in all"
        )
    pairs = [
        (page[a], page[b]) for page in pages.values() for a, b in combinations(sorted(page), 2)
    ]
    if not pairs:
        raise UserError(f"{table.name} has no participant who ranks two systems for one item")

    ends = dict(zip(SIDES, zip(*pairs, strict=True), strict=True))
    columns = {
        "choice": [
            TIE if ranks[a] == ranks[b] else systems[min(a, b, key=ranks.__getitem__)]
            for a, b in pairs
        ]
    }
    for name, cells in table.columns.items():
        if name in ("system", "candidate") or name.startswith(FURTHER):
            for side, rows in ends.items():
                columns[side if name == "system" else f"{side} {name}"] = [cells[n] for n in rows]
        elif name != "rank":
            columns[name] = [cells[n] for n in ends[SIDES[0]]]
    headings = table.headings | dict.fromkeys(SIDES, table.headings["system"])
    notes = [*table.notes, NOTE]
    if alone := sizes.count(1):
        notes.append(f"Rankings of only one system, left out: {alone:,}.")
    return Table(table.name, [table.rows[a] for a, _ in pairs], columns, headings, notes)


def _refuse_scores(table: Table, ranks: Sequence[int], systems: int) -> None:
    """Scores that were read as ranks would reverse every finding."""
    if min(ranks) > 1 or max(ranks) > max(systems, LONGEST_USUAL):
        raise UserError(
            f"{table.name} has ranks from {min(ranks):,} to {max(ranks):,} for "
            f"{counted(systems, 'system')}. Number them from 1 for the best or, if they are "
            "scores, read them as ratings"
        )
