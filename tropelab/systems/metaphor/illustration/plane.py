"""The listeners' whole posteriors over states, which can be tabulated in two dimensions."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

Point = tuple[float, float]


@dataclass(frozen=True)
class Plane:
    target: Point
    utterances: dict[str, Point]
    projections: dict[str, Point]
    sigma1: float
    sigma2: float

    def prior(self, states: Tensor) -> Tensor:
        """Equation 8. Like the listeners, it sums to 1 over `states`, shaped [state, 2]."""
        return self._log_gaussian(states, self.target, self.sigma1).softmax(dim=0)

    def literal_listener(self, states: Tensor, word: str) -> Tensor:
        """L0(w | u), equations 4 and 9."""
        meaning = self._log_gaussian(states, self.utterances[word], self.sigma2)
        return (self.prior(states).log() + meaning).softmax(dim=0)

    def pragmatic_listener(self, states: Tensor, word: str) -> Tensor:
        """L1(w, q | u), equations 6, 10 and 11, shaped [state, projection]."""
        target = states.new_tensor(self.target)
        directions = normalize(states.new_tensor(list(self.projections.values())), dim=-1)
        variance = 1 / (1 / self.sigma1**2 + 1 / self.sigma2**2)
        offsets = states.new_tensor(list(self.utterances.values())) - target
        means = variance / self.sigma2**2 * directions @ offsets.T
        along = (states - target) @ directions.T
        speaker = ((along[..., None] - means) ** 2 / (-2 * variance)).softmax(dim=-1)
        joint = self.prior(states)[:, None] * speaker[..., list(self.utterances).index(word)]
        return joint / joint.sum()

    @staticmethod
    def _log_gaussian(states: Tensor, mean: Point, sigma: float) -> Tensor:
        return ((states - states.new_tensor(mean)) ** 2).sum(dim=-1) / (-2 * sigma**2)


def grid(low: float, high: float, steps: int) -> Tensor:
    axis = torch.linspace(low, high, steps, dtype=torch.float64)
    return torch.cartesian_prod(axis, axis)
