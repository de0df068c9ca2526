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


def on_a_scale(table, cuts=(28, 38, 48, 58)):
    return table.assign(rating=1 + np.digitize(table["rating"], cuts))


def ranked(table, tie=0, seed=0):
    """Choices between every two systems of a page, in a random order, by their ratings."""
    rows = table[table["rank"] == 1].drop(columns="rank").sample(frac=1, random_state=seed)
    rows = rows.assign(place=range(len(rows)))
    both = rows.merge(rows, on=["participant", "item"]).query("place_x < place_y")
    lead = both["rating_y"] - both["rating_x"]
    choice = both["system_y"].where(lead > 0, both["system_x"]).mask(lead.abs() < tie, "tie")
    names = {"system_x": "first", "system_y": "second"}
    for column in set(rows) - {"participant", "item", "system", "rating", "place"}:
        names |= {f"{column}_x": f"first_{column}", f"{column}_y": f"second_{column}"}
    return both[["participant", "item", *names]].rename(columns=names).assign(choice=choice)


def with_columns(table, seed=0):
    """A candidate's `length`, which is related to its rating, and an item's `genre`."""
    random = np.random.default_rng(seed)
    means = table.groupby("candidate")["rating"].mean()
    lengths = (means + random.normal(0, 8, len(means))).round(1)
    genres = np.where(table["item"].str[5:].astype(int) % 2, "news", "poem")
    return table.assign(length=table["candidate"].map(lengths), genre=genres)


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
