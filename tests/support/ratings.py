"""Simulated tables of ratings."""

import numpy as np
import pandas as pd


def simulated(systems=2, participants=24, items=20, each=10, ranks=2, effect=8, seed=0):
    random = np.random.default_rng(seed)
    by_item = random.normal(0, 7, (items, 1)) + random.normal(0, 6, (items, systems))
    by_person = random.normal(0, 6, (participants, 1)) + random.normal(
        0, 3, (participants, systems)
    )

    def rating(p, i, s):
        return 40 + effect * (s > 0) + by_item[i, s] + by_person[p, s] + random.normal(0, 10)

    rows = [
        (f"p{p}", f"item {i}", f"sys{s}", rank + 1, f"w{i}.{s}.{rank}", rating(p, i, s))
        for p in range(participants)
        for i in random.choice(items, each, replace=False)
        for s in range(systems)
        for rank in range(ranks)
    ]
    columns = ["participant", "item", "system", "rank", "candidate", "rating"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(rating=table["rating"].round().clip(0, 100).astype(int))


def unequal_groups():
    """One rating each: from eight people who disagree for b, and sixty who agree for a."""
    ratings = [60 + 35 * (-1) ** n for n in range(8)] + [45 + 2 * (-1) ** n for n in range(60)]
    table = pd.DataFrame({"rating": ratings, "system": ["b"] * 8 + ["a"] * 60, "item": "one"})
    return table.reset_index(names="participant")


def harsh_and_kind_raters():
    """Twenty people rate b 10 below a. Twenty kind ones rate only b, twenty harsh ones only a."""
    random = np.random.default_rng(0)
    means = [{"a": 50, "b": 40}, {"b": 84}, {"a": 20}]
    rows = [
        (f"p{person}", f"item {person % 10}", system, round(random.normal(mean, 3)))
        for person in range(60)
        for system, mean in means[person // 20].items()
    ]
    return pd.DataFrame(rows, columns=["participant", "item", "system", "rating"])


def save(table, folder):
    table.to_csv(folder / "ratings.csv", index=False)
    return folder / "ratings.csv"


def table_in(path):
    return pd.read_csv(path, encoding="utf-8-sig", keep_default_na=False)


def with_failures(table):
    return table.assign(passed_check=~table["participant"].isin(["p0", "p1"]))
