"""Simulated scales and choices. An SD is in log-odds, for all systems or for each."""

from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.simulated import layout

EVEN, PILED = (-2.6, -0.9, 0.9, 2.6), (-6, -5, -4, -2.2)


def _pages(dice, items, participants, each, systems, shown):
    """Each page's participant and item, and its systems in their order. These take turns."""
    person, item, *_ = layout(dice, items, participants, each, 1, 1)
    sets = np.array(list(combinations(range(systems), shown)))
    turn = pd.Series(item).groupby(item).cumcount().to_numpy()
    order = np.argsort(dice.random((items, len(sets))))
    return person, item, dice.permuted(sets[order[item, turn % len(sets)]], axis=1)


def _likings(dice, person, item, shown, systems, of_items, of_people, gain):
    by_item = dice.normal(0, of_items, (item.max() + 1, systems))
    by_person = dice.normal(0, of_people, (person.max() + 1, systems))
    return by_item[item[:, None], shown] + by_person[person[:, None], shown] + gain * (shown == 1)


def _named(codes):
    return pd.Categorical.from_codes(codes, [f"s{n}" for n in range(codes.max() + 1)])


def scale(
    seed,
    items=40,
    participants=30,
    each=10,
    systems=3,
    shown=None,
    cuts=EVEN,
    of_items=1.0,
    of_people=0.4,
    levels=(0.8, 1.2),
    gain=0,
):
    """`levels` are the SDs of items' and participants' intercepts, and `gain` is that of s1."""
    dice = np.random.default_rng(seed)
    person, item, shown = _pages(dice, items, participants, each, systems, shown or systems)
    level = dice.normal(0, levels[0], items)[item] + dice.normal(0, levels[1], participants)[person]
    liking = level[:, None] + _likings(
        dice, person, item, shown, systems, of_items, of_people, gain
    )
    rating = 1 + np.digitize(liking + dice.logistic(size=shown.shape), cuts).ravel()
    who = {"participant": person.repeat(shown.shape[1]), "item": item.repeat(shown.shape[1])}
    return pd.DataFrame(who).assign(system=_named(shown.ravel()), rating=rating)


def choices(
    seed,
    items=40,
    participants=30,
    each=12,
    systems=3,
    shown=2,
    tie=0.0,
    side=(0.2, 0.3),
    best_worst=False,
    of_items=1.0,
    of_people=0.4,
    gain=0,
):
    """With more than two `shown`, people rank them. `side` is the mean and SD of a liking for the
    later places, and likings within `tie` of each other make a tie."""
    dice = np.random.default_rng(seed)
    person, item, shown = _pages(dice, items, participants, each, systems, shown)
    liking = _likings(dice, person, item, shown, systems, of_items, of_people, gain)
    liking += dice.normal(*side, participants)[person, None] * np.linspace(0, 1, shown.shape[1])
    liking += dice.gumbel(size=shown.shape)  # The difference of two is logistic.
    is_named = (liking == liking.max(1, keepdims=True)) | (liking == liking.min(1, keepdims=True))
    tables = []
    for a, b in combinations(range(shown.shape[1]), 2):
        lead, first, second = liking[:, b] - liking[:, a], shown[:, a], shown[:, b]
        table = pd.DataFrame(
            {"participant": person, "item": item, "first": first, "second": second}
        )
        table[["first", "second"]] = "s" + table[["first", "second"]].astype(str)
        table["choice"] = (
            table["second"].where(lead > 0, table["first"]).mask(abs(lead) < tie, "tie")
        )
        tables.append(table[is_named[:, a] | is_named[:, b]] if best_worst else table)
    return pd.concat(tables, ignore_index=True)
