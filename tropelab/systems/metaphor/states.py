"""Reads the discrete model's table: one row for each state that a target may be in."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from tropelab.errors import UserError
from tropelab.systems.backends.device import device
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.read import read_table

ANY_TARGET = ""
NOT_FEATURES = ("words", "prior", "target")
MOST_CELLS = 10**8  # Words × states × features, for one target.


@dataclass(frozen=True)
class World:
    words: list[str]
    meaning: Tensor  # [word, state]: 1 where the word is literally true.
    has: Tensor  # [state, feature]
    prior: Tensor  # [state]


def read_states(
    path: Path, encoding: str | None = None
) -> tuple[tuple[str, ...], dict[str, World]]:
    """The features, and each target's states."""
    wanted = Wanted(NOT_FEATURES[:1], NOT_FEATURES[1:])
    table = read_table(Source.open(path, encoding), wanted, others=True)
    features = tuple(table.others())
    if not features:
        raise UserError(f"{table.name} needs a column of yes and no for each feature")
    has = list(zip(*map(table.truths, table.others().values()), strict=True))
    priors = table.amounts("prior") if "prior" in table else [1.0] * len(has)
    true_of = [
        [word.strip() for word in re.split(r"[,;/]", cell.lower()) if word.strip()]
        for cell in table.columns["words"]
    ]
    rows_of = defaultdict(list)
    for row, target in enumerate(table.columns.get("target", [ANY_TARGET] * len(has))):
        if priors[row]:
            rows_of[target.lower()].append(row)
    tensor = partial(torch.tensor, dtype=torch.float64, device=device())
    worlds = {}
    for target, rows in rows_of.items():
        words = sorted({word for row in rows for word in true_of[row]})
        if len(words) * len(rows) * len(features) > MOST_CELLS:
            raise UserError(f"{table.name}: words × states × features exceeds {MOST_CELLS:,}")
        prior = tensor([priors[row] for row in rows])
        meaning = tensor([[word in true_of[row] for row in rows] for word in words])
        worlds[target] = World(words, meaning, tensor([has[r] for r in rows]), prior / prior.sum())
    return features, worlds
