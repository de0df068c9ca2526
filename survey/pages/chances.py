"""How often each item can be dealt, if all are to have equally many raters."""

from collections import defaultdict
from collections.abc import Hashable, Mapping


def chances(
    groups: Mapping[int, Hashable], needs: Mapping[int, float], each: int
) -> dict[int, float]:
    """By item, the chance that a person who gets `each` items gets this one.

    `needs` has the pages that it takes to give an item one more rater. A group's chance is in
    proportion to its needs, but nobody sees a group twice. So the neediest groups may go to
    everyone, and the others then share the pages that are left.
    """
    totals: dict[Hashable, float] = defaultdict(float)
    for item, group in groups.items():
        totals[group] += needs[item]
    rates, pages, needed = {}, float(each), sum(totals.values())
    for group in sorted(totals, key=totals.__getitem__, reverse=True):
        chance = min(1, pages * totals[group] / max(needed, totals[group]))
        rates[group] = chance / totals[group]
        pages, needed = pages - chance, needed - totals[group]
    return {item: rates[group] * needs[item] for item, group in groups.items()}
