"""Every analysis of a dataset."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from tqdm import tqdm

from tropelab.statistics import families, interactions
from tropelab.statistics.analyses import Analysis, Recipe, Subset, analyze_each, included, subsets
from tropelab.statistics.contrasts import Contrast
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.interactions import Interaction
from tropelab.statistics.looks.records import stopped_at
from tropelab.statistics.metrics import Agreement, agreement
from tropelab.statistics.outcome import Outcome, outcome_named
from tropelab.statistics.pairs import Unanswerable
from tropelab.statistics.reliability import Reliability, reliability
from tropelab.statistics.texts import Tally, tally
from tropelab.tables.ratings.scale import Scale
lazy from tropelab.statistics.looks.following import allowing_for, final_tests, followed


@dataclass(frozen=True)
class Criterion:
    name: str  # Empty if the ratings name none.
    data: Dataset
    recipe: Recipe
    analyses: list[Analysis]  # The main one first.
    skipped: dict[Subset, str]  # Why another could not be made.
    interactions: list[Interaction]
    agreements: list[Agreement]
    reliability: Reliability | None

    @property
    def main(self) -> Analysis:
        return self.analyses[0]

    @property
    def outcome(self) -> Outcome:
        return self.recipe.outcome

    def is_from_before(self, contrast: Contrast) -> bool:
        """Whether it has the numbers of a look before the last."""
        return contrast.look not in (None, len(self.data.looks))

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name or None,
            "response": self.outcome.response,
            "skipped": {subset.name: reason for subset, reason in self.skipped.items()},
            "reliability": self.reliability and asdict(self.reliability),
        }


@dataclass(frozen=True)
class Results:
    data: Dataset
    criteria: list[Criterion]
    tallies: list[Tally]  # Of the criteria that have typed answers.
    unanswered: dict[str, str]  # Why a criterion has no analysis at all.

    @property
    def family_size(self) -> int:
        """The number of tests over which the main analyses are adjusted."""
        return max(sum(len(each.main.tested) for each in self.criteria), self.data.planned)

    def as_json(self) -> dict[str, Any]:
        criteria = [criterion.as_json() for criterion in self.criteria]
        alone = criteria[0] if len(criteria) == 1 else {}
        named = [({"criterion": each.name or None}, each) for each in self.criteria]
        return {
            "analyses": [
                name | {"response": each.outcome.response} | analysis.as_json()
                for name, each in named
                for analysis in each.analyses
            ],
            "interactions": [n | i.as_json() for n, each in named for i in each.interactions],
            "metrics": [n | asdict(found) for n, each in named for found in each.agreements],
            "texts": [asdict(each) for each in self.tallies],
            "criteria": criteria,
            "unanswered": self.unanswered,
            "skipped": alone.get("skipped", {}),
            "reliability": alone.get("reliability"),
            "reference": self.data.reference or None,
            "simulated": self.data.simulated,
            "still_collecting": self.data.collecting,
            "departures": self.data.all_departures,
            "unplanned": bool(self.data.unplanned),
            "empty_ratings": self.data.empty,
            "notes": self.data.notes,
            "stopped_at": stopped_at(self.data.looks),
            "looks": [look.as_json() for look in self.data.looks],
        }


def compute(data: Dataset) -> Results:
    criteria, tallies, unanswered = [], [], dict(data.unanswered)
    parts = data.by_criterion()
    data.options.check_margins({name: _span(data, name, parts) for name in data.measures})
    if data.schedule:
        data = followed(data)
        parts = data.by_criterion()
    for name, part in parts.items():
        try:
            criteria.append(_criterion(name, part))
        except Unanswerable as reason:
            unanswered[name] = str(reason)
    for name, texts in data.texts.items():
        try:
            tallies.append(tally(name, texts))
        except Unanswerable as reason:
            unanswered[name] = str(reason)
    if not (criteria or tallies):
        raise Unanswerable("; ".join(dict.fromkeys(unanswered.values())))
    if data.schedule:
        criteria = _allowing_for_looks(data, criteria)
    adjusted = zip(
        criteria,
        families.adjusted([each.analyses for each in criteria], data.planned),
        interactions.adjusted([each.interactions for each in criteria]),
        strict=True,
    )
    criteria = [replace(each, analyses=own, interactions=tests) for each, own, tests in adjusted]
    return Results(data, criteria, tallies, unanswered)


def _span(data: Dataset, criterion: str, parts: dict[str, Dataset]) -> float:
    measure, part = data.measures[criterion], parts.get(criterion)
    scale = part.scale if part and not part.ratings.empty else measure.scale or Scale()
    return outcome_named(measure.outcome).in_points(scale.high - scale.low)


def _allowing_for_looks(data: Dataset, criteria: list[Criterion]) -> list[Criterion]:
    tests = final_tests(data)
    return [
        replace(each, analyses=[allowing_for(tests, each.name, each.main), *each.analyses[1:]])
        for each in criteria
    ]


def _criterion(criterion: str, data: Dataset) -> Criterion:
    parts = dict(subsets(data.ratings, data.options.by))
    recipe, main = data.recipe, included(data.ratings)
    with tqdm(desc=f"Fitting {criterion}".strip(), unit=" steps", delay=3, mininterval=2) as bar:
        analyses, skipped = analyze_each(parts, data.reference, recipe, bar.update)
    by_level = [analysis for analysis in analyses if analysis.subset.level is not None]
    tests = interactions.interactions(main, by_level, recipe) if by_level else []
    agreements = [agreement(main, name, data.columns[name]) for name in data.options.metric]
    return Criterion(
        criterion, data, recipe, analyses, skipped, tests, agreements, reliability(main)
    )
