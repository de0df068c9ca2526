"""Fits a model's parameters by gradient, and scores them on items that the fit has not seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
import torch
from scipy import optimize
from torch import Tensor
from torch.utils.checkpoint import checkpoint
from tqdm import tqdm

from tropelab.errors import UserError, listing
from tropelab.systems.base import Model
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Parameter, Ranker, Scorer
from tropelab.systems.metaphor.words import Words
from tropelab.systems.tuning.results import Parameters
from tropelab.tables.arguments import several

WORDS_AT_ONCE = 4096
WORDS_WITH_GRADIENTS = 10_000  # Beyond these, memory is saved at the cost of time.
MOST_STEPS, MOST_STRIDES = 60, 10
LONGEST_STRIDE = 1.5  # In a parameter's logarithm.
LEAST_GAIN = 1e-4  # Of two steps, in a correlation or a divergence.


def ranker(model: Model) -> Ranker:
    if not isinstance(model, Ranker):
        raise UserError(f"{model.options.model} does not rank adjectives, which this work needs")
    return model


def parameters_to_fit(model: Ranker, wanted: str | Sequence[str] | None) -> list[str]:
    """By default all that it has."""
    names = (
        model.tunable if wanted is None else [name.replace("-", "_") for name in several(wanted)]
    )
    if not set(names) <= set(model.tunable):
        raise UserError(f"{model.options.model} can fit {listing(model.tunable) or 'nothing'}")
    return list(dict.fromkeys(names))


class Prepared:
    """A model with its items and words, as a function of its parameters."""

    def __init__(self, model: Ranker, metaphors: Sequence[Metaphor], words: Words) -> None:
        self.start, fields = model.parameters(), model.options.model_json_schema()["properties"]
        self.bounds = {key: (fields[key]["minimum"], fields[key]["maximum"]) for key in self.start}
        self.scorers: list[Scorer] = []
        self.is_small = words.index.numel() <= WORDS_WITH_GRADIENTS
        size = max(1, WORDS_AT_ONCE // words.index.shape[1])
        with tqdm(desc=model.options.model, total=len(metaphors), disable=None, delay=2) as bar:
            for at in range(0, len(metaphors), size):
                batch = metaphors[at : at + size]
                self.scorers.append(model.prepare(batch, words.part(at, at + size)))
                bar.update(len(batch))

    def __call__(self, **parameters: Parameter) -> Tensor:
        """[item, word]"""

        def values(scorer: Scorer) -> Tensor:
            return scorer(**{**self.start, **parameters}).values

        if not any(torch.is_tensor(each) for each in parameters.values()) or self.is_small:
            return torch.cat(list(map(values, self.scorers)))
        # Recomputing each batch for the gradient keeps memory at one batch's worth.
        return torch.cat([checkpoint(values, s, use_reentrant=False) for s in self.scorers])


class Target(Protocol):
    def loss(self, values: Tensor, rows: Tensor) -> Tensor: ...

    def comparable(self, values: Tensor) -> Tensor:
        """The values on a scale on which different parameters' can be pooled."""


@dataclass(frozen=True)
class Validated:
    held_out: Tensor  # Each item's values under parameters that were fitted without it.
    by_fold: list[Parameters]


def fit(model: Prepared, target: Target, names: Sequence[str], rows: Tensor) -> Parameters:
    """L-BFGS-B from the model's own settings. A positive parameter moves on a log scale."""
    if not names:
        return {}
    limits = [model.bounds[name] for name in names]
    is_log = [low > 0 for low, _ in limits]

    def decode(point: Tensor) -> dict[str, Tensor]:
        return {n: x.exp() if log else x for n, x, log in zip(names, point, is_log, strict=True)}

    def encode(values: Sequence[float]) -> list[float]:
        return [math.log(v) if log else v for v, log in zip(values, is_log, strict=True)]

    @cache
    def evaluated(*at: float) -> tuple[float, np.ndarray]:
        point = torch.tensor(at, dtype=torch.float64, requires_grad=True)
        loss = target.loss(model(**decode(point)), rows)
        return loss.item(), torch.autograd.grad(loss, point)[0].numpy()

    point = np.array(encode([model.start[name] for name in names]))
    lows, highs = map(encode, zip(*limits, strict=True))
    # A longer stride could pass the best point and end on a plateau, where nothing leads back.
    stride = np.where(is_log, LONGEST_STRIDE, np.inf)
    for _ in range(MOST_STRIDES):
        near = optimize.Bounds(np.maximum(point - stride, lows), np.minimum(point + stride, highs))
        point, before = _descended(evaluated, point, near), point
        if not np.isclose(abs(point - before), stride).any():
            break
    fitted = decode(torch.tensor(point)).values()
    return {
        name: min(max(value.item(), low), high)
        for name, value, (low, high) in zip(names, fitted, limits, strict=True)
    }


def _descended(evaluated: Callable, start: np.ndarray, bounds: optimize.Bounds) -> np.ndarray:
    losses, slope = [evaluated(*start)[0]], float(np.linalg.norm(evaluated(*start)[1])) or 1

    def objective(at: np.ndarray) -> tuple[float, np.ndarray]:
        """Scaled so that the first step has the length 1, however flat the start is."""
        loss, gradient = evaluated(*at)
        return loss / slope, gradient / slope

    def stop_if_settled(at: np.ndarray) -> None:
        losses.append(evaluated(*at)[0])
        if losses[2:] and losses[-3] - losses[-1] < LEAST_GAIN:
            raise StopIteration

    return optimize.minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=stop_if_settled,
        options={"maxiter": MOST_STEPS, "gtol": LEAST_GAIN / slope},
    ).x


def split(rows: Tensor, folds: int, seed: int) -> list[tuple[Tensor, Tensor]]:
    """Each fold's training and held-out items."""
    if not 2 <= folds <= len(rows) // 2:
        raise UserError(
            f"{len(rows)} items cannot be split into {folds} folds; "
            "it takes at least 2 folds of 2 items"
        )
    shuffled = rows[np.random.default_rng(seed).permutation(len(rows)).tolist()]
    return [(rows[~torch.isin(rows, held)], held) for held in shuffled.tensor_split(folds)]


def cross_validate(
    model: Prepared, target: Target, names: Sequence[str], folds: list[tuple[Tensor, Tensor]]
) -> Validated:
    held_out, by_fold = target.comparable(model()).clone(), []
    for training, held in tqdm(folds, "Fitting", disable=None, delay=2, leave=False):
        by_fold.append(fit(model, target, names, training))
        held_out[held] = target.comparable(model(**by_fold[-1]))[held]
    return Validated(held_out, by_fold)
