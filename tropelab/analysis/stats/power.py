"""Power for the main analysis, from its expected mean squares. No model is fitted."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, nctdtr, stdtrit

MOST_PARTICIPANTS = 100_000
QUANTILES = (np.arange(55) + 0.5) / 55
OTHER_QUANTILES = QUANTILES[np.arange(55) * 34 % 55]  # A Fibonacci lattice, with the first.
OTHER_CHI_SQUARES = chdtri(1, OTHER_QUANTILES)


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
    items_per_participant: int = 12
    comparisons: int = 1

    def spread_with(self, candidates: float) -> Spread:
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
    candidates: float = 2  # Of each system for an item: their harmonic mean.
    items_per_participant: float = 12
    comparisons: int = 1
    alpha: float = 0.05

    def power(self, items: int, participants: float) -> float:
        """With several comparisons, at the strictest of Holm's thresholds."""
        pages = max(participants * min(self.items_per_participant, items), 2)
        rated = min(items, pages)
        noise = 2 * self.spread.residual**2 / (pages * self.candidates)
        by_item = self.spread.item**2 / rated + noise
        variance = by_item + self.spread.participant**2 / participants
        # A person's mean also carries what other raters leave unknown about that person's items.
        item_share = self.spread.item**2 / pages
        floor = noise + item_share * noise / (noise + item_share * (pages / rated - 1))
        by_person = self.spread.participant**2 / participants + floor
        # The fit cannot put the variance between people below 0, which costs power when they
        # are few. So the estimate is followed through its own distribution. One of its degrees
        # of freedom goes to the correlation with the intercept, and is never cut off.
        chance = chdtri(max(participants - 2, 1e-9), QUANTILES) / (participants - 1)
        beyond_noise = np.maximum(by_person * chance - floor, 0)
        # The same floor lifts the estimate for items, when they hardly differ.
        item_chance = chdtri(max(rated - 2, 1e-9), QUANTILES) / (rated - 1)
        lift = np.maximum(noise - by_item * item_chance, 0).mean()
        correlated = by_person * OTHER_CHI_SQUARES / (participants - 1)
        estimated = by_item + lift + correlated + beyond_noise
        item_doubt = by_item**2 / (rated - 1)
        # That part is a squared regression slope, whose variance the delta method gives.
        person_doubt = correlated * (correlated + 2 * by_person) / (participants - 1)
        person_doubt += np.where(
            beyond_noise > 0, (by_person * chance) ** 2 / (participants - 1), 0
        )
        df = np.maximum(estimated**2 / (item_doubt + person_doubt), 1)
        critical = stdtrit(df, 1 - self.alpha / self.comparisons / 2) * np.sqrt(
            estimated / variance
        )
        shift = abs(self.difference) / math.sqrt(variance)
        # Far out in a tail, nctdtr gives NaN for what is 0.
        below, beyond = (nctdtr(estimated**2 / item_doubt, shift, t) for t in (critical, -critical))
        return float(np.mean(1 - np.nan_to_num(below) + np.nan_to_num(beyond)))

    def ceiling(self, items: int) -> float:
        """What no number of participants can exceed."""
        return self.power(items, 1e9)

    def participants_needed(self, items: int, power: float) -> int | None:
        sizes = range(2, MOST_PARTICIPANTS + 1)
        place = bisect_left(sizes, True, key=lambda n: self.power(items, n) >= power)
        return sizes[place] if place < len(sizes) else None
