"""Every analysis of a dataset."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from tqdm import tqdm

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.stats.analyses import Analysis, analyze, included, subsets
from tropelab.analysis.stats.crosscheck import Reliability, reliability
from tropelab.analysis.stats.structure import Unanswerable


@dataclass(frozen=True)
class Results:
    data: Dataset
    analyses: list[Analysis]  # The main one first.
    ranks: dict[str, int | None]  # The rank that each is confined to, by its name.
    skipped: dict[str, str]  # Why another could not be made.
    reliability: Reliability | None

    @property
    def main(self) -> Analysis:
        return self.analyses[0]

    def as_json(self) -> dict[str, Any]:
        analyses = [asdict(replace(each, model=None)) for each in self.analyses]  # type: ignore[arg-type]
        return {
            "analyses": [{k: v for k, v in each.items() if k != "model"} for each in analyses],
            "skipped": self.skipped,
            "reference": self.data.reference,
            "reliability": self.reliability and asdict(self.reliability),
            "simulated": self.data.simulated,
            "still_collecting": self.data.collecting,
            "departures": self.data.departures,
            "empty_ratings": self.data.empty,
        }


def compute(data: Dataset) -> Results:
    analyses: list[Analysis] = []
    ranks, skipped = {}, {}
    for name, rank, ratings in subsets(data.ratings):
        ranks[name] = rank
        with tqdm(desc=f"Fitting {name}", unit=" steps", delay=3, mininterval=2) as bar:
            try:
                analyses.append(analyze(name, ratings, data.reference, bar.update))
            except Unanswerable as reason:
                if not analyses:
                    raise
                skipped[name] = str(reason)
    return Results(data, analyses, ranks, skipped, reliability(included(data.ratings)))
