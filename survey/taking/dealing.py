"""Which items an arrival gets, and which of their systems: always the least covered.

coverage.py explains turns, cells and tallies.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random

from survey.models import Item
from survey.pages.plans import Hand
from survey.pages.script import Script
from survey.taking.coverage import (
    Changes,
    Covered,
    covered,
    either_order,
    pair_cell,
    raters_by_cell,
)


def next_in_turn(script: Script, freed: Changes) -> list[Covered]:
    """The items that an arrival may get. Those in `freed` count as having fewer raters."""
    items = Item.objects.filter(study=script.study_id, dropped="").order_by("turn", "lottery")
    enough = script.design.items_per_participant * script.most_alike
    queries = [items.filter(stratum=stratum)[:enough] for stratum in script.quotas]
    if freed.items:
        queries.append(items.filter(id__in=list(freed.items)))
    found = {item.id: freed.applied(item) for query in queries for item in covered(query)}
    return sorted(found.values())


def unrated(script: Script, random: Random) -> list[Covered]:
    """For a preview: all items, as if nobody had come yet."""
    return sorted(Covered(0, random.getrandbits(31), id, 0, {}) for id in script.items)


def deal(script: Script, queue: Sequence[Covered], random: Random) -> Hand:
    items = _items(script, queue)
    if not script.design.dealt_per_page:
        return {item.id: () for item in items}
    dealer = Dealer(script, random)
    # The items that leave the least choice come first, so that the others can make up for them.
    return {item.id: dealer.systems(item) for item in sorted(items, key=dealer.freedom)}


def _items(script: Script, queue: Sequence[Covered]) -> list[Covered]:
    """At most one of a group, and each stratum's quota of them to within one."""
    firsts: dict[tuple, Covered] = {}
    for item in queue:
        firsts.setdefault((script.groups[item.id], script.strata[item.id]), item)
    groups = {group: column for column, group in enumerate(dict.fromkeys(g for g, _ in firsts))}
    count = min(script.design.items_per_participant, len(groups))
    if len(script.quotas) < 2:
        return list(firsts.values())[:count]
    return _matched(script, firsts, groups, count)


def _matched(
    script: Script, firsts: dict[tuple, Covered], groups: dict, count: int
) -> list[Covered]:
    """An assignment problem: each slot for a stratum takes a group, at the least total cost.

    A stratum whose quota is no whole number has one more slot, which may take a blank instead.
    """
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    slots = [(s, False) for s, quota in script.quotas.items() for _ in range(int(quota))]
    slots += [(s, True) for s, quota in script.quotas.items() if quota % 1]
    # An item's cost is its turn's place among the turns, and a little for its place in the queue.
    turns = {turn: n for n, turn in enumerate(sorted({item.turn for item in firsts.values()}))}
    costs = {stratum: np.full(len(groups), math.inf) for stratum in script.quotas}
    waiting = Counter((group, item.turn) for (group, _), item in firsts.items())
    for place, ((group, stratum), item) in enumerate(firsts.items()):
        # Of equals, take a group that has more items waiting, since one person takes only one.
        rest = (place / len(firsts) / count - waiting[group, item.turn]) / len(script.quotas)
        costs[stratum][groups[group]] = turns[item.turn] + rest / (2 * count)
    blanks = len(slots) - count
    table = [
        np.append(costs[stratum], np.full(blanks, -len(turns) - 1 if may_be_blank else math.inf))
        for stratum, may_be_blank in slots
    ]
    names = list(groups)
    taken = zip(slots, linear_sum_assignment(table)[1], strict=True)
    return [firsts[names[column], s] for (s, _), column in taken if column < len(names)]


class Dealer:
    """Of an item's least covered cells, chooses the systems that this person has met least."""

    def __init__(self, script: Script, random: Random) -> None:
        self.script, self.random = script, random
        self.met, self.first = Counter[int](), Counter[int]()  # `first`: less the times second.

    def freedom(self, item: Covered) -> int:
        counts = raters_by_cell(self.script, item)
        return counts.count(min(counts))

    def systems(self, item: Covered) -> list[int]:
        systems = self._shuffled(self.script.items[item.id].systems)
        if self.script.design.is_paired:
            chosen = self._pair(systems, item.tally)
        else:
            systems.sort(key=lambda system: (item.tally.get(str(system), 0), self.met[system]))
            chosen = systems[: self.script.design.systems_per_page]
        self.met.update(chosen)
        return chosen

    def _pair(self, systems: list[int], tally: dict[str, int]) -> list[int]:
        def wear(pair: tuple[int, int]) -> tuple[int, int]:
            # Squares, so that meeting a system once more costs more the more it has been met.
            return either_order(tally, *pair), sum(self.met[system] ** 2 for system in pair)

        def lopsidedness(order: tuple[int, int]) -> tuple[int, int]:
            return tally.get(pair_cell(*order), 0), self.first[order[0]] - self.first[order[1]]

        one, other = min(self._shuffled(combinations(systems, 2)), key=wear)
        first, second = min([(one, other), (other, one)], key=lopsidedness)
        self.first.update({first: 1, second: -1})
        return [first, second]

    def _shuffled(self, things: Iterable) -> list:
        shuffled = list(things)
        self.random.shuffle(shuffled)
        return shuffled
