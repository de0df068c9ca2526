"""Where simulated ratings must lie before clipping, for a difference to be there after it."""

from collections import defaultdict
from statistics import NormalDist

import numpy as np
from scipy.optimize import brentq

from tropelab.errors import UserError

Proposers = frozenset[str]  # The systems behind one slider.

LOW, HIGH = 0, 100
MIDDLE = (LOW + HIGH) / 2
WIDEST = HIGH - LOW - 2  # Clipped noise never averages to the very end of the scale.


def shifts(
    items: list[list[Proposers]], reference: str, effect: float, sd: float
) -> dict[Proposers, float]:
    """What to add to each kind of slider's ratings, which are Normal(MIDDLE, sd) before clipping.

    Every system's expected clipped rating is then `effect` above the reference's.
    """
    means = _means(items, reference, effect)
    return {proposers: _unclipped(mean, sd) - MIDDLE for proposers, mean in means.items()}


def _means(items: list[list[Proposers]], reference: str, effect: float) -> dict[Proposers, float]:
    """Each system has a level, and a slider's mean is the average of its systems' levels.

    A shared slider counts for both sides of a difference, so the others must differ by more. The
    differences are linear in the levels, which makes this a system of linear equations.
    """
    kinds = list(dict.fromkeys(proposers for sliders in items for proposers in sliders))
    systems = sorted(frozenset().union(*kinds))
    if reference not in systems or len(systems) < 2:
        raise UserError(f"an effect needs candidates from {reference} and from another system")
    mix = {kind: np.isin(systems, list(kind)) / len(kind) for kind in kinds}
    by_item: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    for item, sliders in enumerate(items):
        for system in frozenset().union(*sliders):
            by_item[system][item] = np.mean([mix[k] for k in sliders if system in k], axis=0)
    base = by_item.pop(reference)
    differences = np.array([_difference(by_item[system], base) for system in sorted(by_item)])
    levels = np.linalg.lstsq(differences, np.ones(len(differences)))[0]  # For an effect of 1.
    if not np.allclose(differences @ levels, 1):
        raise UserError(
            f"no effect can be planted: the systems share too many candidates with {reference}"
        )
    spread = np.array([mix[kind] @ levels for kind in kinds])
    if abs(effect) > (most := round(WIDEST / np.ptp(spread), 6)):
        raise UserError(
            f"an effect of {effect:g} does not fit on the scale; with these candidates, "
            f"{int(most)} points either way do"
        )
    centred = spread - (spread.max() + spread.min()) / 2
    return dict(zip(kinds, (MIDDLE + effect * centred).tolist(), strict=True))


def _difference(own: dict[int, np.ndarray], base: dict[int, np.ndarray]) -> np.ndarray:
    """As in the analysis, it rests on the items that both have, if there are any."""
    common = sorted(own.keys() & base.keys())
    first, second = (np.mean([side[item] for item in common or side], 0) for side in (own, base))
    return first - second


def _unclipped(mean: float, sd: float) -> float:
    """The m for which X ~ Normal(m, sd), clipped to the scale, has this mean.

    clip(X) = LOW + (X − LOW)⁺ − (X − HIGH)⁺, and E (X − a)⁺ = sd (z Φ(z) + φ(z)), z = (m − a) / sd.
    """

    def beyond(bound: float, m: float) -> float:
        z = (m - bound) / sd
        return sd * (z * NormalDist().cdf(z) + NormalDist().pdf(z))

    return brentq(
        lambda m: LOW + beyond(LOW, m) - beyond(HIGH, m) - mean, LOW - 6 * sd, HIGH + 6 * sd
    )
