"""Correlations in resamples, each of which is a weight for every value."""

import numpy as np


class Values:
    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        # Sums in another order must not break a tie.
        rounded = (values / max(abs(values).max(), 1e-300)).round(12)
        self.places = np.unique(rounded, return_inverse=True)[1]

    def ranks(self, weights: np.ndarray) -> np.ndarray:
        """Mean ranks, if each value is there as often as its weight says."""
        counts = np.bincount(self.places, weights)
        return (counts.cumsum() - counts / 2)[self.places]


def correlations(x: Values, y: Values, weights: np.ndarray) -> tuple[float, float]:
    """Spearman's and Pearson's."""

    def pearson(*both: np.ndarray) -> float:
        a, b = (each - weights @ each / weights.sum() for each in both)
        return (weights * a) @ b / np.sqrt((weights @ a**2) * (weights @ b**2))

    if not all(np.ptp(each.places[weights > 0]) for each in (x, y)):
        return np.nan, np.nan
    return pearson(x.ranks(weights), y.ranks(weights)), pearson(x.values, y.values)
