"""How many raters each item and each of its cells has. It changes under the study's lock.

- An item's `coverage` counts the visits that hold a place or have used one, and were dealt it.
- Where a page has only some systems, a *cell* is one of an item's systems or, if pages are pairs,
  two of them in the order shown. An item's `tally` is the coverage of each cell.
- A *round* gives each of an item's cells one rater, in either order. An item's `turn` is how many
  whole rounds it has had, and how much of the next. So an item with more systems gets more pages,
  and one in which a cell has fallen behind comes first.
- Among items of equal turn the `lottery` number decides, and is drawn anew at each change.

An index keeps the items in that order, so an arrival reads only the few that are next.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched, combinations
from typing import NamedTuple

from django.db.models import QuerySet

from survey.design.spec import Design
from survey.models import Item
from survey.pages.plans import Hand
from survey.pages.script import Script
from survey.studies import BATCH
from survey.taking.shortcuts import save_books

# The "minimal standard" generator of Park, Miller and Stockmeyer (1993). It needs no seed, so a
# simulation can be repeated.
LOTS, MULTIPLIER = 2**31 - 1, 48_271


class Covered(NamedTuple):
    """An item's books. They sort in the order in which items are dealt."""

    turn: float
    lottery: int
    id: int
    coverage: int
    tally: dict[str, int]


class Changes:
    """Raters to add to items and to their cells."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.items = Counter[int]()
        self.cells: dict[int, Counter[str]] = defaultdict(Counter)

    def add(self, hand: Hand, change: int) -> None:
        for item, systems in hand.items():
            self.items[item] += change
            for cell in cells_of(self.script.design, systems):
                self.cells[item][cell] += change

    def applied(self, item: Covered) -> Covered:
        if item.id not in self.items:
            return item
        tally = Counter(item.tally)
        tally.update(self.cells[item.id])
        item = item._replace(coverage=item.coverage + self.items[item.id], tally=+tally)
        raters = raters_by_cell(self.script, item)
        behind = raters.count(least := min(raters))
        return item._replace(turn=least + 1 - behind / len(raters))

    def save(self) -> None:
        for batch in _batches(list(self.items)):
            items = map(self.applied, covered(batch))
            save_books([each._replace(lottery=each.lottery * MULTIPLIER % LOTS) for each in items])


def covered(items: QuerySet[Item]) -> list[Covered]:
    return [Covered(*row) for row in items.values_list(*Covered._fields)]


def cells_of(design: Design, systems: Sequence[int]) -> list[str]:
    if systems and design.is_paired:
        return [pair_cell(*systems)]
    return list(map(str, systems))


def pair_cell(first: int, second: int) -> str:
    return f"{first} {second}"


def either_order(tally: dict[str, int], first: int, second: int) -> int:
    return tally.get(pair_cell(first, second), 0) + tally.get(pair_cell(second, first), 0)


def raters_by_cell(script: Script, item: Covered) -> list[int]:
    """An item whose pages show all that it has is one cell."""
    systems = script.items[item.id].systems
    if not (script.design.dealt_per_page and systems):
        return [item.coverage]
    if script.design.is_paired:
        return [either_order(item.tally, *pair) for pair in combinations(systems, 2)]
    return [item.tally.get(str(system), 0) for system in systems]


def stratify(script: Script) -> None:
    """Stores each item's stratum, at launch."""
    alike = defaultdict(list)
    for id, stratum in script.strata.items():
        alike[stratum].append(id)
    for stratum, ids in alike.items():
        for batch in _batches(ids):
            batch.update(stratum=stratum)


def _batches(ids: list[int]) -> Iterator[QuerySet[Item]]:
    return (Item.objects.filter(id__in=part).order_by() for part in batched(ids, BATCH))
