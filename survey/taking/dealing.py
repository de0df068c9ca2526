"""Which items an arrival gets, and which of their systems: always the least covered.

coverage.py explains turns, cells and tallies.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random

lazy import numpy as np
lazy from scipy.optimize import linear_sum_assignment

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

# So many items of each condition, before a round ends, it shows which groups and conditions lag.
FORESIGHT = 300


def next_in_turn(script: Script, freed: Changes) -> list[Covered]:
    """The items that an arrival may get. Those in `freed` count as having fewer raters."""
    items = Item.objects.filter(study=script.study_id, dropped="").order_by("turn", "lottery")
    enough = script.design.items_per_participant
    if script.is_counterbalanced:
        enough = enough * script.most_alike + FORESIGHT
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


def _items(script: Script, queue: Sequence[Covered]) -> Sequence[Covered]:
    if script.is_counterbalanced:
        return _matched(script, queue)
    return queue[: script.design.items_per_participant]


def _matched(script: Script, queue: Sequence[Covered]) -> list[Covered]:
    """At most one of a group, and each stratum's quota of them to within one.

    It is an assignment problem: each slot for a stratum takes a group, at the least total cost. A
    stratum whose quota is no whole number has one more slot, which may take a blank instead.
    """
    firsts: dict[tuple, Covered] = {}
    for item in queue:
        firsts.setdefault((script.groups[item.id], script.strata[item.id]), item)
    groups = {group: column for column, group in enumerate(dict.fromkeys(g for g, _ in firsts))}
    count = min(script.design.items_per_participant, len(groups))
    costs = {stratum: np.full(len(groups), math.inf) for stratum in script.quotas}
    for (group, stratum), cost in _costs(script, queue, firsts, count).items():
        costs[stratum][groups[group]] = cost

    slots = [(s, False) for s, quota in script.quotas.items() for _ in range(int(quota))]
    slots += [(s, True) for s, quota in script.quotas.items() if quota % 1]
    table = [
        np.append(costs[stratum], np.full(len(slots) - count, -1 if may_be_blank else math.inf))
        for stratum, may_be_blank in slots
    ]
    names = list(groups)
    taken = zip(slots, linear_sum_assignment(table)[1], strict=True)
    return [firsts[names[column], s] for (s, _), column in taken if column < len(names)]


def _costs(
    script: Script, queue: Sequence[Covered], firsts: dict[tuple, Covered], count: int
) -> dict[tuple, float]:
    """An earlier turn comes first, then a group and a stratum that lag, then the lottery.

    A person takes one item of a group, and a fixed share of a stratum. If either fell behind, the
    round would end with items that no one hand can hold.
    """
    level = max(queue[-1].turn, queue[0].turn + 1)
    of_groups, of_strata = defaultdict[object, float](float), defaultdict[int, float](float)
    for item in queue:
        stratum = script.strata[item.id]
        of_groups[script.groups[item.id]] += level - item.turn
        of_strata[stratum] += (level - item.turn) / script.quotas[stratum]
    turns = _ranks({key: item.turn for key, item in firsts.items()})
    groups, strata = (
        _ranks({k: -lag for k, lag in each.items()}) for each in (of_groups, of_strata)
    )
    # Each weight is above all that the lesser reasons can add up to in one hand.
    of_lag = count * len(firsts)
    of_turn = count * of_lag * (max(groups.values()) + max(strata.values()) + 1)
    return {
        (group, stratum): turns[group, stratum] * of_turn
        + (groups[group] + strata[stratum]) * of_lag
        + place
        for place, (group, stratum) in enumerate(firsts)
    }


def _ranks[Key](values: dict[Key, float]) -> dict[Key, int]:
    """From 0 for the least. Equal values have one rank."""
    rounded = {key: round(value, 6) for key, value in values.items()}
    ranks = {value: rank for rank, value in enumerate(sorted(set(rounded.values())))}
    return {key: ranks[value] for key, value in rounded.items()}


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
