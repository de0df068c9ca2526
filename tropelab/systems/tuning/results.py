"""What comparing and tuning give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tropelab.display import SIMULATED, Block, Grid, Result, as_json
from tropelab.errors import quote

Parameters = dict[str, float]

TOPS = (1, 3, 5)


@dataclass(frozen=True)
class Agreement:
    name: str
    k_agreement: dict[int, float]  # The mean number of words common to both top k.
    share_with_common_word: dict[int, float]
    pearson_r: float
    jensen_shannon: float | None  # In bits. Cosines are no distribution, and have none.

    def cells(self) -> list[str]:
        return [
            self.name,
            *(f"{self.k_agreement[k]:.2f}" for k in TOPS),
            *(f"{self.share_with_common_word[k]:.0%}" for k in TOPS[1:]),
            f"{self.pearson_r:.2f}",
            "-" if self.jensen_shannon is None else f"{self.jensen_shannon:.2f}",
        ]


@dataclass(frozen=True, repr=False, kw_only=True)
class Fitted(Result):
    parameters: Parameters  # Fitted to all the items.
    by_fold: list[Parameters]
    skipped: dict[str, str]  # Why an item, or some of its words, were left out.

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    def closing(self) -> Iterator[Block]:
        if self.parameters:
            flags = (f"--{key.replace('_', '-')} {v:.4g}" for key, v in self.parameters.items())
            yield [f"Fitted to all the items: {' '.join(flags)}"]
        yield [f"Skipped in {quote(item)}: {why}" for item, why in self.skipped.items()]


@dataclass(frozen=True, repr=False)
class Comparison(Fitted):
    reference: str
    items: int
    features: int
    rows: list[Agreement]

    def blocks(self) -> Iterator[Block]:
        yield [f"Agreement with {self.reference}: {self.items} items, {self.features} features"]
        header = ["", *(f"top {k}" for k in TOPS), *(f"any in {k}" for k in TOPS[1:]), "r", "JSD"]
        yield Grid([header, *(row.cells() for row in self.rows)])
        legend = ["top k: words common to both models' best k. JSD: Jensen-Shannon, in bits."]
        if self.parameters:
            legend.append("tuned: each item is scored with parameters fitted to other items.")
        yield legend
        yield from self.closing()


@dataclass(frozen=True, repr=False)
class Tuned(Fitted):
    items: int
    pairs: int
    rho_before: float
    rho_held_out: float
    gain_interval: tuple[float, float]
    simulated: bool = False  # The ratings.
    notes: list[str] = field(default_factory=list)  # From reading them.

    @property
    def remarks(self) -> list[str]:
        return [SIMULATED, *self.notes] if self.simulated else self.notes

    def blocks(self) -> Iterator[Block]:
        yield self.remarks
        lines = [
            f"Spearman's ρ with mean ratings: {self.pairs:,} words of {self.items:,} items",
            f"  as given           {self.rho_before:.3f}",
        ]
        if self.parameters:
            low, high = self.gain_interval
            lines.append(
                f"  tuned, held out    {self.rho_held_out:.3f}  "
                f"(95% interval of the gain: {low:+.3f} to {high:+.3f})"
            )
        yield lines
        yield from self.closing()
