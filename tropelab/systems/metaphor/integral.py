"""The integral in the pragmatic listener, for many projections at once.

With z = x / σ1, the speaker's softmax makes the integrand

    N(z; 0, 1) / Σ_u exp(slope_u z + intercept_u)

It is log-concave, and often a narrow peak far out in the prior's tail. Keeping only the sum's
largest term gives an upper bound whose mode and level sets have closed forms. They locate the
peak, and the trapezoid rule integrates over it, with more nodes wherever it is not yet smooth.
"""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from tropelab.systems.backends.device import scaled
from tropelab.systems.metaphor.ranker import Parameter

DEPTH = 14.0  # The window ends where the bound is this far below its peak, in log units.
FIRST_NODES = 32
MOST_NODES = FIRST_NODES * 2**8
ROUGHNESS = 5e-4
ELEMENTS_AT_ONCE = 2**20


def listener(projected: Tensor, sigma1: Parameter, sigma2: Parameter) -> tuple[Tensor, Tensor]:
    """log ∫ N(x; 0, σ1²) S1(source | x, q) dx, and the posterior mean of x.

    `projected` holds q·(E(u) − t), shaped [..., utterance], with the source first.
    Both results are differentiable in the two σ.
    """
    variance = 1 / (1 / sigma1**2 + 1 / sigma2**2)
    sharpness = sigma1**2 / variance
    centres = projected.flatten(end_dim=-2) * (variance / sigma2**2 / sigma1)  # m_u / σ1
    source = centres[:, :1]
    slope = sharpness * (centres - source)
    intercept = slope * (centres + source) / -2

    with torch.no_grad():
        mode = _mode_of_bound(centres, sharpness)
        peak = -torch.addcmul(intercept, slope, mode).amax(dim=-1, keepdim=True) - mode**2 / 2
    # Measured from the mode and the peak, the numbers are small enough for single precision.
    intercept = (torch.addcmul(intercept, slope, mode) + (peak + mode**2 / 2)).float()
    slope = (slope + mode).float()
    with torch.no_grad():
        low, high = _window(slope, intercept)
    mass, mean = _integrate(slope, intercept, low, high).double().unbind(dim=-1)

    log_integral = peak[:, 0] + mass.log() - math.log(2 * math.pi) / 2
    shape = projected.shape[:-1]
    return log_integral.view(shape), ((mode[:, 0] + mean) * sigma1).view(shape)


def _mode_of_bound(centres: Tensor, sharpness: Parameter) -> Tensor:
    """The largest term is the nearest centre's, so two neighbouring centres decide the mode."""
    source = centres[:, :1]
    is_below = centres <= source * sharpness / (1 + sharpness)
    below = centres.where(is_below, -math.inf).amax(dim=-1, keepdim=True)
    above = centres.where(~is_below, math.inf).amin(dim=-1, keepdim=True)
    return ((below + above) / 2).clamp(sharpness * (source - above), sharpness * (source - below))


def _window(slope: Tensor, intercept: Tensor) -> tuple[Tensor, Tensor]:
    """The interval in which y²/2 + slope y + intercept stays under DEPTH for every term."""
    room = 2 * (DEPTH - intercept)
    far = -slope - (slope**2 + room).sqrt().copysign(slope)
    near = -room / far  # The product of the roots gives this one without cancellation.
    return far.minimum(near).amax(-1, keepdim=True), far.maximum(near).amin(-1, keepdim=True)


def _integrate(
    slope: Tensor, intercept: Tensor, low: Tensor, high: Tensor, coarse: Tensor | None = None
) -> Tensor:
    """[row, (mass, mean)]. `coarse` holds the heights at every second node, if they are known."""
    nodes = FIRST_NODES if coarse is None else 2 * coarse.shape[-1]
    # Spacing by a cosine crowds the nodes at the ends, where a steep side falls off.
    angle = torch.arange(nodes, device=slope.device) * (math.pi / nodes)
    y = low + (high - low) * (1 - angle.cos()) / 2
    if coarse is None:
        heights = _heights(slope, intercept, y)
    else:
        heights = torch.stack([coarse, _heights(slope, intercept, y[:, 1::2])], dim=-1).flatten(1)
    weights = heights * angle.sin()
    total = weights.sum(dim=-1)
    mass = total * (high - low)[:, 0] * (math.pi / nodes / 2)
    result = torch.stack([mass, (weights * y).sum(dim=-1) / total], dim=-1)

    # The rule's error is the Fourier coefficient at twice the highest frequency that the nodes
    # can show. Unlike two successive estimates, the highest ones cannot agree by chance.
    highest = torch.fft.rfft(weights.detach())[:, -nodes // 8 :].abs().amax(dim=-1)
    rough = (highest > ROUGHNESS * total).nonzero()[:, 0]
    if len(rough) and nodes < MOST_NODES:
        finer = _integrate(*(part[rough] for part in (slope, intercept, low, high, heights)))
        result = result.index_copy(0, rough, finer)
    return result


def _heights(slope: Tensor, intercept: Tensor, y: Tensor) -> Tensor:
    return (y**2 / -2).exp() / _Sums.apply(slope, intercept, y)


class _Sums(torch.autograd.Function):
    """Σ_u exp(slope_u y + intercept_u), as [row, node].

    Keeping the terms for the gradient would take longer than making them again.
    """

    @staticmethod
    def forward(context: Any, slope: Tensor, intercept: Tensor, y: Tensor) -> Tensor:
        context.save_for_backward(slope, intercept, y)
        return torch.cat([terms.sum(dim=-1) for _, terms in _terms(slope, intercept, y)])

    @staticmethod
    def backward(context: Any, of_sums: Tensor) -> tuple[Tensor, Tensor, None]:
        slope, intercept, y = context.saved_tensors
        weights = torch.stack([of_sums * y, of_sums], dim=1)
        both = torch.cat([weights[rows] @ terms for rows, terms in _terms(slope, intercept, y)])
        return both[:, 0], both[:, 1], None


def _terms(slope: Tensor, intercept: Tensor, y: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Some rows at a time, as [row, node, utterance]."""
    count = max(1, scaled(ELEMENTS_AT_ONCE) // (slope.shape[-1] * y.shape[-1]))
    slope, intercept = slope / math.log(2), intercept / math.log(2)  # exp2 is faster than exp.
    for rows in (slice(start, start + count) for start in range(0, len(y), count)):
        powers = torch.addcmul(intercept[rows, None], slope[rows, None], y[rows, :, None])
        # The floor keeps away from subnormal numbers, which are slow on a CPU.
        yield rows, powers.clamp_(min=-60).exp2_()
