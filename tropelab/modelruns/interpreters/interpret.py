"""Ranks a model's words for each item."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import chain

import torch

from tropelab.modelruns.interpreters import models
from tropelab.modelruns.interpreters.base import Model
from tropelab.modelruns.interpreters.device import in_batches, scaled
from tropelab.modelruns.interpreters.metaphor import Metaphor, Unreadable
from tropelab.modelruns.interpreters.options import Options
from tropelab.tables.items import ItemRow


@dataclass(frozen=True, slots=True)
class Candidate:
    word: str
    score: float  # A probability, or the cosine for the baseline.
    shift: float | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    """One item's candidates, best first, or the reason why it has none."""

    item: str
    candidates: Sequence[Candidate] = ()
    problem: str = ""


def load_model(options: Options) -> Model:
    model: Model = import_module(f"{models.__name__}.{options.model}").MODEL(options)
    return model


def admit(model: Model, item: ItemRow) -> Metaphor | Reading:
    """The item as a metaphor that the model can read, or else the failed reading."""
    try:
        metaphor = Metaphor.read(item.text, item.target, item.source)
        model.check(metaphor)
    except Unreadable as problem:
        return Reading(item.text, problem=str(problem))
    return metaphor


def admit_all(
    models: Sequence[Model], items: Sequence[ItemRow]
) -> tuple[dict[ItemRow, Metaphor], dict[str, str]]:
    """The items that every model can read, and why the others are left out."""
    admitted, skipped = {}, {}
    for item in items:
        for model in models:
            if isinstance(outcome := admit(model, item), Reading):
                skipped[item.text] = outcome.problem
                break
        else:
            admitted[item] = Metaphor.read(item.text, item.target, item.source)
    return admitted, skipped


def interpret(model: Model, items: Sequence[ItemRow], top: int) -> Iterator[Reading]:
    """One reading for each item, in their order."""
    admitted = [admit(model, item) for item in items]
    metaphors = [each for each in admitted if isinstance(each, Metaphor)]
    batches = in_batches(partial(_rank, model, top), metaphors, scaled(model.batch_size))
    readings = chain.from_iterable(batches)
    for each in admitted:
        yield next(readings) if isinstance(each, Metaphor) else each


@torch.no_grad()
def _rank(model: Model, top: int, metaphors: Sequence[Metaphor]) -> list[Reading]:
    words = model.propose(metaphors)
    scores = model.prepare(metaphors, words)(**model.parameters())
    values = scores.values.double().masked_fill(words.index < 0, -math.inf)
    # Rounding lets equal words keep their order whatever the batch's shape does to the last bits.
    order = values.round(decimals=9).argsort(descending=True, stable=True)[:, :top]
    columns = [words.index, values.softmax(dim=-1) if model.probabilistic else values]
    if scores.shift is not None:
        columns.append(scores.shift)
    readings = []
    rows = (column.gather(-1, order).tolist() for column in columns)
    for metaphor, *row in zip(metaphors, *rows, strict=True):
        best = [
            Candidate(words.vocabulary[index], *numbers)
            for index, *numbers in zip(*row, strict=True)
            if index >= 0
        ]
        readings.append(Reading(metaphor.text, best, "" if best else "no adjective is left for it"))
    return readings
