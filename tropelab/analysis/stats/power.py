"""Power for the main analysis, from its expected mean squares. No model is fitted."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from scipy.special import nctdtr, stdtrit

MOST_PARTICIPANTS = 100_000


@dataclass(frozen=True)
class Spread:
    """Standard deviations in rating points."""

    item: float  # Of the difference between two systems, from item to item.
    participant: float  # Of that difference, from person to person.
    residual: float


@dataclass(frozen=True)
class Pilot:
    source: str
    candidates: int  # For each system.
    spread: Spread
    with_one_candidate: Spread | None
    excluded: float  # The share of those who finished.
    span: float = 100  # Of the rating scale.
    doubt: float = 1  # How many times larger the SD between items may well be.

    def spread_with(self, candidates: int) -> Spread:
        """Words differ, and more of them average that out: variances are linear in 1 / n."""
        if self.with_one_candidate is None or self.candidates == 1:
            return self.spread
        share = (1 / candidates - 1 / self.candidates) / (1 - 1 / self.candidates)
        pairs = zip(vars(self.spread).values(), vars(self.with_one_candidate).values(), strict=True)
        # No variance can fall faster than a mean of independent words does.
        least = min(1, self.candidates / candidates)
        return Spread(
            *(
                math.sqrt(max(a**2 + share * (b**2 - a**2), least * min(a, b) ** 2))
                for a, b in pairs
            )
        )


# Fitted to the ratings of Cohn-Gordon and Bergen (2019) and their participants.
STUDY_OF_2019 = Pilot(
    "the 2019 study", 2, Spread(21.78, 0.87, 37.84), Spread(28.37, 1.24, 36.35), 39 / 99
)


@dataclass(frozen=True)
class Question:
    spread: Spread
    difference: float
    candidates: int = 2
    items_per_participant: int = 12
    comparisons: int = 1
    alpha: float = 0.05

    def power(self, items: int, participants: float) -> float:
        """With several comparisons, at the strictest of Holm's thresholds."""
        pages = participants * min(self.items_per_participant, items)
        rated = min(items, pages)
        noise = 2 * self.spread.residual**2 / (pages * self.candidates)
        by_item = self.spread.item**2 / rated + noise
        by_person = self.spread.participant**2 / participants + noise
        variance = by_item + by_person - noise
        df = variance**2 / (by_item**2 / (rated - 1) + by_person**2 / (participants - 1))
        df = max(df, min(rated, participants) - 1)
        critical = stdtrit(df, 1 - self.alpha / self.comparisons / 2)
        shift = abs(self.difference) / math.sqrt(variance)
        # Far out in a tail, nctdtr gives NaN for what is 0.
        below, beyond = (nctdtr(df, shift, t) for t in (critical, -critical))
        return 1 - (0 if math.isnan(below) else below) + (0 if math.isnan(beyond) else beyond)

    def ceiling(self, items: int) -> float:
        """What no number of participants can exceed."""
        return self.power(items, 1e9)

    def participants_needed(self, items: int, power: float) -> int | None:
        sizes = range(2, MOST_PARTICIPANTS + 1)
        place = bisect_left(sizes, True, key=lambda n: self.power(items, n) >= power)
        return sizes[place] if place < len(sizes) else None
