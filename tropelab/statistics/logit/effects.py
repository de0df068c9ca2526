"""Crossed random effects, and the curvature H = Z'WZ + I of their log posterior.

Z has two parts, the items' effects and the participants'. Within a part, H is block-diagonal, with
a small block for each level. With A for the larger part, B for the other and C between them,

    log det H = log det A + log det S,   S = B − C'G,   G = A⁻¹C
    H⁻¹ = [A⁻¹ + G S⁻¹ G', −G S⁻¹; −S⁻¹ G', S⁻¹]

Only the Schur complement S is dense. Where it is too large, its diagonal blocks stand for it in the
determinant. The modes are still exact, since they are found with H itself.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

MOST_DENSE_WORK = 2e9  # Multiplications for one Schur complement.
MOST_DENSE_CELLS = 2e7


@dataclass(frozen=True)
class Term:
    """Effects with one variance. Each row adds `signs` times those of its level that it `picks`."""

    name: str
    group: str  # "item" or "participant".
    picks: np.ndarray  # Rows × signs, of whole numbers from 0.
    signs: Sequence[int] = (1,)


class Part:
    """One group's effects, numbered so that each level has `size` of them in a run."""

    def __init__(self, levels: np.ndarray, terms: dict[int, Term]) -> None:
        self.terms = [number for number, term in terms.items() for _ in term.signs]
        self.signs = [sign for term in terms.values() for sign in term.signs]
        picks = np.hstack([term.picks * len(terms) + n for n, term in enumerate(terms.values())])
        slots = _slots(levels, picks)
        self.levels, self.slots = levels, slots
        self.size, self.count = slots.max() + 1, levels.max() + 1
        self.width = self.size * self.count
        self.columns = levels[:, None] * self.size + slots
        self.in_blocks = self.columns[:, :, None] * self.size + slots[:, None, :]

    def blocks(self, weights: np.ndarray, loads: np.ndarray) -> np.ndarray:
        shape = self.count, self.size, self.size
        return _summed(self.in_blocks, _products(weights, loads, loads), shape) + np.eye(self.size)

    def on(self, pages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A page has few of its level's effects. This gives each row's places among those few, and
        where each two of them lie in the blocks. Spare places point at the very first effect."""
        places = _slots(pages, self.slots)
        columns = np.zeros((pages.max() + 1, places.max() + 1), int)
        columns[pages[:, None], places] = self.columns
        return places, columns[:, :, None] * self.size + columns[:, None, :] % self.size


def _slots(levels: np.ndarray, picks: np.ndarray) -> np.ndarray:
    """The picks, numbered from 0 within each level."""
    span = picks.max() + 1
    used, cells = np.unique(levels[:, None] * span + picks, return_inverse=True)
    return pd.Series(used).groupby(used // span).cumcount().to_numpy()[cells]


class Effects:
    """Z, for standard normal effects that are scaled by their terms' standard deviations."""

    def __init__(self, levels: dict[str, np.ndarray], terms: Sequence[Term]) -> None:
        parts = (
            Part(codes, {n: term for n, term in enumerate(terms) if term.group == group})
            for group, codes in levels.items()
        )
        self.large, self.small = large, small = sorted(parts, key=lambda part: -part.width)
        self.width, self.split = large.width + small.width, len(large.terms)
        self.columns = np.hstack([large.columns, large.width + small.columns])
        self.terms, self.signs = np.r_[large.terms, small.terms], np.r_[large.signs, small.signs]
        cells = float(large.width) * small.width
        self.is_exact = cells <= MOST_DENSE_CELLS and cells * small.width <= MOST_DENSE_WORK
        rows, each = self.columns.shape
        self.signed = sparse.csr_array(
            (np.tile(self.signs, rows), self.columns.ravel(), np.arange(rows + 1) * each),
            (rows, self.width),
            float,
        )
        self.transposed = self.signed.T.tocsr()
        self.term_of = np.zeros(self.width, int)  # An effect that no row has may take any.
        self.term_of[self.columns] = self.terms

    @cached_property
    def pages(self) -> Pages:
        large, small = self.large, self.small
        _, page = np.unique(large.levels * small.count + small.levels, return_inverse=True)
        (down, in_large), (along, in_small) = large.on(page), small.on(page)
        rows = page[:, None] * in_large.shape[1] + down
        return Pages(in_large, in_small, rows[:, :, None] * in_small.shape[1] + along[:, None, :])

    def curvature(self, sds: np.ndarray, weights: np.ndarray) -> Curvature:
        return (Exact if self.is_exact else Blockwise)(self, sds, weights)


class Pages(NamedTuple):
    """The pairs of an item and a participant that occur. C has a block for each, and no others."""

    large: np.ndarray  # Where each one's effects lie in that part's blocks.
    small: np.ndarray
    across: np.ndarray  # Where each row falls in C's blocks.


class Curvature(ABC):
    """H at these standard deviations and weights."""

    def __init__(self, effects: Effects, sds: np.ndarray, weights: np.ndarray) -> None:
        self.effects, self.weights = effects, weights
        self.loads, self.scales = sds[effects.terms] * effects.signs, sds[effects.term_of]
        self.of_large, self.of_small = self.loads[: effects.split], self.loads[effects.split :]
        first = effects.large.blocks(weights, self.of_large)
        self.first = np.linalg.inv(first)
        of_schur = self._factor(effects.small.blocks(weights, self.of_small), weights)
        self.log_determinant = np.linalg.slogdet(first)[1].sum() + of_schur

    @abstractmethod
    def _factor(self, second: np.ndarray, weights: np.ndarray) -> float:
        """Works out G and S⁻¹ from B's blocks, and gives log det S."""

    @abstractmethod
    def _inverse(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The entries of H⁻¹ among each row's effects: in the larger part, across, in the other."""

    @abstractmethod
    def solve(self, vector: np.ndarray) -> np.ndarray:
        """H⁻¹ times it, or something near that."""

    def guiding(
        self, scales: np.ndarray, weights: np.ndarray, vector: np.ndarray, error: float
    ) -> np.ndarray:
        """Solves with another H that is near this one, by preconditioned conjugate gradients."""
        effects, shape = self.effects, (len(vector), len(vector))

        def times(x: np.ndarray) -> np.ndarray:
            return x + scales * (effects.transposed @ (weights * (effects.signed @ (scales * x))))

        matrix, guide = (LinearOperator(shape, each, dtype=float) for each in (times, self.solve))
        return cg(matrix, vector, rtol=error, maxiter=500, M=guide)[0]

    def exactly(self, vector: np.ndarray) -> np.ndarray:
        return self.guiding(self.scales, self.weights, vector, 1e-9)

    def unexplained(self, columns: np.ndarray) -> np.ndarray:
        """(I − ZH⁻¹Z'W) X. Times W, that is V⁻¹X of generalised least squares."""
        sums = self.scales * ((self.weights * columns.T) @ self.effects.signed)
        shares = self.scales * np.array([self.exactly(each) for each in sums])
        return columns - self.effects.signed @ shares.T

    def of_rows(self) -> np.ndarray:
        """For each row z of Z: the entries of H⁻¹z at that row's own effects."""
        first, across, second = self._inverse()
        top = np.einsum("nij,j->ni", first, self.of_large) + np.einsum(
            "nij,j->ni", across, self.of_small
        )
        low = np.einsum("nij,i->nj", across, self.of_large) + np.einsum(
            "nij,j->ni", second, self.of_small
        )
        return np.hstack([top, low])


class Exact(Curvature):
    def _factor(self, second: np.ndarray, weights: np.ndarray) -> float:
        large, small = self.effects.large, self.effects.small
        self.across = large.columns[:, :, None] * small.width + small.columns[:, None, :]
        products = _products(weights, self.of_large, self.of_small)
        cross = _summed(self.across, products, (large.width, small.width))
        self.through = _by_blocks(self.first, cross)
        schur = -(cross.T @ self.through)
        every = np.arange(small.count)
        schur.reshape(small.count, small.size, small.count, -1)[every, :, every] += second
        lower = linalg.cholesky(schur, lower=True, check_finite=False)
        inverse = linalg.lapack.dpotri(lower, lower=True)[0]
        self.second = inverse + np.tril(inverse, -1).T
        return 2 * np.log(np.diag(lower)).sum()

    def _inverse(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        large, small = self.effects.large, self.effects.small
        mixed, shape = self.through @ self.second, (large.count, large.size, small.width)
        first = self.first + mixed.reshape(shape) @ self.through.reshape(shape).mT
        second = self.second[small.columns[:, :, None], small.columns[:, None, :]]
        return first.ravel()[large.in_blocks], -mixed.ravel()[self.across], second

    def solve(self, vector: np.ndarray) -> np.ndarray:
        top, bottom = vector[: len(self.through)], vector[len(self.through) :]
        bottom = self.second @ (bottom - top @ self.through)
        return np.concatenate([_by_blocks(self.first, top) - self.through @ bottom, bottom])


class Blockwise(Curvature):
    def _factor(self, second: np.ndarray, weights: np.ndarray) -> float:
        pages = self.effects.pages
        shape = *pages.large.shape[:2], pages.small.shape[1]
        self.cross = _summed(pages.across, _products(weights, self.of_large, self.of_small), shape)
        self.through = self.first.ravel()[pages.large] @ self.cross
        schur = second - _summed(pages.small, self.cross.mT @ self.through, second.shape)
        self.second = np.linalg.inv(schur)
        return np.linalg.slogdet(schur)[1].sum()

    def _inverse(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        large, small, pages = self.effects.large, self.effects.small, self.effects.pages
        second = self.second.ravel()[pages.small]
        inner = _summed(pages.large, self.cross @ second @ self.cross.mT, self.first.shape)
        first = self.first + self.first @ inner @ self.first
        across = -(self.through @ second).ravel()[pages.across]
        return first.ravel()[large.in_blocks], across, self.second.ravel()[small.in_blocks]

    def solve(self, vector: np.ndarray) -> np.ndarray:
        top, bottom = vector[: self.effects.large.width], vector[self.effects.large.width :]
        return np.concatenate([_by_blocks(self.first, top), _by_blocks(self.second, bottom)])


def _products(weights: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.outer(weights, np.outer(left, right))


def _by_blocks(blocks: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (blocks @ rows.reshape(*blocks.shape[:2], -1)).reshape(rows.shape)


def _summed(places: np.ndarray, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.bincount(places.ravel(), values.ravel(), math.prod(shape)).reshape(shape)
