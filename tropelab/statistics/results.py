"""Every analysis of a dataset, one criterion at a time."""

from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from tropelab.statistics.analyses import Analysis, Subset, analyze, included, subsets
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.outcome import Outcome, outcome_named
from tropelab.statistics.pairs import Unanswerable
from tropelab.statistics.reliability import Reliability, reliability


@dataclass(frozen=True)
class Criterion:
    name: str  # Empty if the ratings name none.
    data: Dataset
    outcome: Outcome
    analyses: list[Analysis]  # The main one first.
    skipped: dict[Subset, str]  # Why another could not be made.
    reliability: Reliability | None

    @property
    def main(self) -> Analysis:
        return self.analyses[0]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name or None,
            "skipped": {subset.name: reason for subset, reason in self.skipped.items()},
            "reliability": self.reliability and asdict(self.reliability),
        }


@dataclass(frozen=True)
class Results:
    data: Dataset
    criteria: list[Criterion]
    unanswered: dict[str, str]  # Why a criterion has no analysis at all.

    def as_json(self) -> dict[str, Any]:
        criteria = [criterion.as_json() for criterion in self.criteria]
        alone = criteria[0] if len(criteria) == 1 else {}
        return {
            "analyses": [
                {"criterion": criterion.name or None, **analysis.as_json()}
                for criterion in self.criteria
                for analysis in criterion.analyses
            ],
            "criteria": criteria,
            "unanswered": self.unanswered,
            "skipped": alone.get("skipped", {}),
            "reliability": alone.get("reliability"),
            "reference": self.data.reference,
            "simulated": self.data.simulated,
            "still_collecting": self.data.collecting,
            "departures": self.data.departures,
            "empty_ratings": self.data.empty,
            "notes": self.data.notes,
        }


def compute(data: Dataset) -> Results:
    criteria, unanswered = [], dict(data.unanswered)
    for name, part in data.by_criterion().items():
        try:
            criteria.append(_criterion(name, part))
        except Unanswerable as reason:
            unanswered[name] = str(reason)
    if not criteria:
        raise Unanswerable("; ".join(dict.fromkeys(unanswered.values())))
    return Results(data, criteria, unanswered)


def _criterion(criterion: str, data: Dataset) -> Criterion:
    analyses: list[Analysis] = []
    skipped, outcome = {}, outcome_named(data.outcome)
    for subset, ratings in subsets(data.ratings):
        with tqdm(desc=f"Fitting {subset.name}", unit=" steps", delay=3, mininterval=2) as bar:
            try:
                analyses.append(analyze(ratings, data.reference, outcome.fit, subset, bar.update))
            except Unanswerable as reason:
                if not analyses:
                    raise
                skipped[subset] = str(reason)
    return Criterion(
        criterion, data, outcome, analyses, skipped, reliability(included(data.ratings))
    )
