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


def save(table, folder):
    table.to_csv(folder / "ratings.csv", index=False)
    return folder / "ratings.csv"
