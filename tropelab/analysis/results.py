"""Every analysis of a dataset."""

from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.stats.analyses import Analysis, analyze, subsets
from tropelab.analysis.stats.structure import Unanswerable


@dataclass(frozen=True)
class Results:
    data: Dataset
    analyses: list[Analysis]  # The main one first.
    skipped: dict[str, str]  # Why another could not be made, by its name.

    @property
    def main(self) -> Analysis:
        return self.analyses[0]

    def as_json(self) -> dict[str, Any]:
        return {
            "analyses": [asdict(analysis) for analysis in self.analyses],
            "skipped": self.skipped,
            "reference": self.data.reference,
            "simulated": self.data.simulated,
            "empty_ratings": self.data.empty,
        }


def compute(data: Dataset) -> Results:
    analyses: list[Analysis] = []
    skipped = {}
    for name, ratings in tqdm(list(subsets(data.ratings)), "Fitting", disable=None, delay=3):
        try:
            analyses.append(analyze(name, ratings, data.reference))
        except Unanswerable as reason:
            if not analyses:
                raise
            skipped[name] = str(reason)
    return Results(data, analyses, skipped)
