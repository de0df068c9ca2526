"""How much one page says about two systems, when it shows only some, or has them ranked."""

from dataclasses import dataclass

RATED = ("slider", "scale")
CHOSEN = ("pair", "ranking", "best_worst")
# Between the noise of two pairs of one ranking that have a system in common. It is 1/3 for ranks
# that are all noise (Kendall, 1938), and less where items and people explain part of them.
OVERLAP = 0.28


@dataclass(frozen=True)
class Pages:
    response: str = "slider"
    systems: int = 2
    shown: int = 2  # On one page.

    @property
    def is_chosen(self) -> bool:
        return self.response in CHOSEN

    @property
    def share(self) -> float:
        """How many pages with both systems a page is worth.

        Choices also compare two systems through the others. In a balanced incomplete block design
        with k of S in a block, a contrast has (k − 1) / (S − 1) of a complete block's information,
        given the same noise for each of its pairs.
        """
        if self.is_chosen:
            return (self.shown - 1) / (self.systems - 1)
        return self.shown / self.systems

    @property
    def gain(self) -> float:
        """By how much a page's other pairs divide the noise.

        The difference of two rank sums has 2 (1 + (k − 2) ρ) / k of one pair's variance. Naming the
        best and the worst keeps 6 (k − 1) / (k (k + 1)) of the information in a ranking, which is
        the squared correlation between the two ways of scoring a place.
        """
        if not self.is_chosen:
            return 1
        k = self.shown
        kept = 6 * (k - 1) / (k * (k + 1)) if self.response == "best_worst" else 1
        return kept * k / (2 + 2 * (k - 2) * OVERLAP)
