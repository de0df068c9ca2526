"""Simulated tables of ratings, in the 2019 experiment's design with balanced assignment."""

import numpy as np
import pandas as pd


def layout(dice, items, participants, each, systems, candidates):
    """Index arrays for participant, item, system and rank, with one entry for each rating."""
    coverage, chosen = np.zeros(items), []
    for _ in range(participants):
        chosen.append(np.argsort(coverage + dice.random(items))[:each])
        coverage[chosen[-1]] += 1
    person, page, system, rank = np.indices((participants, each, systems, candidates)).reshape(
        4, -1
    )
    return person, np.array(chosen)[person, page], system, rank


def frame(person, item, system, rank, rating, rating_id):
    columns = {"participant": person, "item": item, "system": pd.Series(system).map("s{}".format)}
    table = pd.DataFrame(columns).astype("category")
    return table.assign(rank=rank + 1, rating=rating, rating_id=rating_id, exclusion_reason="")


def piled(seed, items=109, participants=60, each=12, systems=2, shared=0.0, sharing=slice(None)):
    """No system is better. As in 2019, about 56% of the ratings are exactly 0 or 100.

    `shared` is the share of a system's words that another system proposed too, among the
    systems in `sharing`.
    """
    dice = np.random.default_rng(seed)
    person, item, system, rank = layout(dice, items, participants, each, systems, 2)
    words = np.arange(items * systems * 2).reshape(items, systems, 2)
    quality = dice.normal(0, 20, (items, 1, 1)) + dice.normal(0, 20, (items, systems, 1))
    quality = (quality + dice.normal(0, 45, words.shape)).ravel()
    for row in words:
        for a, b in dice.permutation(np.arange(systems)[sharing]).reshape(-1, 2):
            same = dice.random(2) < shared
            row[b, dice.permutation(2)[same]] = row[a, same]
    word = words[item, system, rank]
    liking = dice.normal(0, 24, (participants, 1)) + dice.normal(0, 4, (participants, systems))
    latent = 55 + quality[word] + liking[person, system] + dice.normal(0, 62, len(word))
    _, first, rating_id = np.unique(person * words.size + word, True, True)
    return frame(
        person, item, system, rank, latent[first][rating_id].round().clip(0, 100), rating_id
    )


def uneven(seed, spreads=(20, 20, 3, 3, 3, 3), items=109, participants=60, each=12):
    """No system is better, but each varies between items with an SD of its own."""
    dice = np.random.default_rng(seed)
    person, item, system, rank = layout(dice, items, participants, each, len(spreads), 1)
    quality = dice.normal(50, 10, (items, 1)) + dice.normal(0, spreads, (items, len(spreads)))
    liking = dice.normal(0, 8, (participants, 1)) + dice.normal(0, 2, (participants, len(spreads)))
    rating = quality[item, system] + liking[person, system] + dice.normal(0, 15, len(item))
    return frame(person, item, system, rank, rating.round().clip(0, 100), np.arange(len(item)))


def other_items(seed):
    """Each system lacks a quarter of the items: the first the best rated, the second the worst."""
    table = uneven(seed, (10, 10))
    ease = np.random.default_rng([seed, 1]).normal(0, 12, 109)[table["item"].cat.codes]
    is_lacking = np.where(table["system"] == "s0", ease > 8, ease < -8)
    return table.assign(rating=table["rating"] + ease)[~is_lacking]


def one_at_a_time(seed):
    """As in WebNLG: a person sees one of an item's outputs, and not its rivals."""
    table = uneven(seed, (20, 3), each=30)
    shown = np.random.default_rng([seed, 1]).integers(2, size=len(table) // 2).repeat(2)
    return table[table["system"].cat.codes == shown]


def between_raters(seed, items=109, each=12):
    """Twelve people who disagree a lot rate one system, and 48 who agree rate the other."""
    table = uneven(seed, (3, 3) if items > 1 else (0, 0), items, each=each)
    person = table["participant"].cat.codes
    leniency = np.random.default_rng([seed, 1]).normal(0, 25, 60)[person] * (person < 12)
    table = table.assign(rating=table["rating"] + leniency)
    return table[(table["system"] == "s0") == (person < 12)]


def gaussian(seed, spread, difference, items, participants, each=12, candidates=2):
    """Two systems under the mixed model itself, with the intercepts of the 2019 study."""
    dice = np.random.default_rng(seed)
    person, item, system, rank = layout(dice, items, participants, each, 2, candidates)
    slope = difference + dice.normal(0, spread.item, items)[item]
    slope += dice.normal(0, spread.participant, participants)[person]
    rating = dice.normal(50, 12, items)[item] + dice.normal(0, 11, participants)[person]
    rating += (system - 0.5) * slope + dice.normal(0, spread.residual, len(item))
    return frame(person, item, system, rank, rating, np.arange(len(item)))
