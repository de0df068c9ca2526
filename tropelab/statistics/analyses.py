"""From one criterion's ratings to the analyses that a report shows."""

import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tropelab.errors import listing
from tropelab.statistics.contrasts import Contrast, Fitter, Tick, Untested, compare
from tropelab.statistics.pairs import GROUPS, Pair, Unanswerable
from tropelab.tables.ratings.reader import UNFINISHED

MOST_RANKS = 20
MOST_SYSTEMS = 100
MOST_THREADS = 8


@dataclass(frozen=True)
class Subset:
    """Which of the ratings an analysis takes."""

    name: str  # In tables and JSON.
    title: str
    rank: int | None = None  # That it is confined to.

    @classmethod
    def of_rank(cls, rank: int) -> "Subset":
        named = {1: ("best", "Best candidates"), 2: ("second_best", "Second-best candidates")}
        return cls(*named.get(rank, (f"rank_{rank}", f"Candidates of rank {rank}")), rank)


MAIN = Subset("combined", "Main analysis")
EVERYONE = Subset("combined_without_exclusions", "Nobody excluded")


@dataclass(frozen=True)
class Analysis:
    subset: Subset
    systems: list[str]  # The reference first.
    ratings: int
    participants: int
    items: int
    pairs: list[Contrast | Untested]  # Those with the reference come first.

    @property
    def tested(self) -> list[Contrast]:
        return [pair for pair in self.pairs if isinstance(pair, Contrast)]

    @property
    def untested(self) -> list[Untested]:
        return [pair for pair in self.pairs if isinstance(pair, Untested)]

    @property
    def with_reference(self) -> list[Contrast]:
        return [contrast for contrast in self.tested if contrast.reference == self.systems[0]]

    @property
    def formulas(self) -> list[str]:
        return list(dict.fromkeys(contrast.model.formula for contrast in self.tested))

    def as_json(self) -> dict[str, Any]:
        models = [contrast.model for contrast in self.tested]
        return {
            "name": self.subset.name,
            "formula": "; ".join(self.formulas) or None,
            "ratings": self.ratings,
            "participants": self.participants,
            "items": self.items,
            "singular": any(model.singular for model in models),
            "converged": bool(models),
            "fallbacks": list(dict.fromkeys(step for m in models for step in m.fallbacks)),
            "notes": list(dict.fromkeys(note for model in models for note in model.notes)),
            "variance_components": [
                asdict(component) | {"system": contrast.system}
                for contrast in self.with_reference
                for component in contrast.model.variance_components
            ],
            "contrasts": [pair.as_json() for pair in self.pairs],
        }


def included(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["exclusion_reason"] == ""]


def of_finishers(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["exclusion_reason"] != UNFINISHED]


def subsets(ratings: pd.DataFrame) -> Iterator[tuple[Subset, pd.DataFrame]]:
    if ratings.empty:
        raise Unanswerable("every rating is empty")
    main = included(ratings)
    if main.empty:
        reasons = listing(ratings["exclusion_reason"].unique(), 4)
        raise Unanswerable(
            f"no participant is left; the reasons for leaving them out are {reasons}"
        )
    yield MAIN, main
    if "rank" in main and 1 < main["rank"].nunique() <= MOST_RANKS:
        for rank in sorted(main["rank"].unique().tolist()):
            yield Subset.of_rank(rank), main[main["rank"] == rank]
    finished = of_finishers(ratings)
    if len(finished) > len(main):
        yield EVERYONE, finished


def analyze(
    ratings: pd.DataFrame,
    reference: str,
    fit: Fitter,
    subset: Subset = MAIN,
    tick: Tick = lambda: None,
) -> Analysis:
    systems = sorted(ratings["system"].unique(), key=lambda s: (s != reference, s.casefold()))
    if len(systems) < 2:
        raise Unanswerable("there are ratings for only one system, so nothing can be compared")
    if systems[0] != reference:
        raise Unanswerable(f"the reference system, {reference}, has no ratings here")
    if len(systems) > MOST_SYSTEMS:
        raise Unanswerable(f"there are {len(systems):,} systems, and the limit is {MOST_SYSTEMS}")
    needed = ratings[[*GROUPS, "rating", "rating_id"]]
    own = {system: needed[ratings["system"] == system] for system in systems}
    in_all = {group: ratings[group].nunique() for group in GROUPS}

    def compared(names: tuple[str, str]) -> Contrast | Untested:
        first, second = names
        found = compare(Pair.of(first, second, own[first], own[second]), fit, in_all, tick)
        if isinstance(found, Contrast) and first != reference:  # No figure shows these.
            return replace(found, residuals=np.zeros(0))
        return found

    # The likelihood runs outside Python's lock. BLAS's own threads would only wait, using a core.
    with (
        warnings.catch_warnings(action="ignore"),  # Each fit is verified instead.
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool,
    ):
        each = pool.map if len(systems) > 2 else map  # Ctrl+C cannot stop a fit in another thread.
        pairs = list(each(compared, combinations(systems, 2)))
    counts = ratings["rating_id"].nunique(), in_all["participant"], in_all["item"]
    return Analysis(subset, systems, *counts, _adjusted(pairs))


def _adjusted(pairs: list[Contrast | Untested]) -> list[Contrast | Untested]:
    """By Holm's method, over the pairs that have a test."""
    tested = {at: pair for at, pair in enumerate(pairs) if isinstance(pair, Contrast)}
    if len(tested) < 2:
        return pairs
    from statsmodels.stats.multitest import multipletests

    adjusted = multipletests([pair.numbers.p for pair in tested.values()], method="holm")[1]
    pairs = list(pairs)
    for (at, pair), p_holm in zip(tested.items(), adjusted.tolist(), strict=True):
        pairs[at] = replace(pair, numbers=replace(pair.numbers, p_holm=p_holm))
    return pairs
