"""What a stored study, launched or not, fixes for the planner."""

from collections import Counter, defaultdict
from itertools import combinations
from math import comb
from statistics import harmonic_mean
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q

from survey.design.launch import Review, review_study
from survey.models import Candidate, Study
from survey.presets import metaphor
from survey.responses.slider import Slider
from survey.taking.exclusions import stated_rules
from tropelab import api
from tropelab.errors import UserError
from tropelab.planning.plans import Blueprint, Plan
from tropelab.planning.power import STUDY_OF_2019, Pilot

if TYPE_CHECKING:
    from tropelab.statistics.dataset import Dataset

ASSUMED_EXCLUDED = 0.1
ENOUGH_FINISHERS = 10
SOME_SHARED = 0.2


def plan_study(
    study: Study, ratings: "Dataset | None", reference: str | None, **options: Any
) -> Plan:
    """Ratings are taken to vary as in `ratings`, else as in its own, else as in the 2019 study."""
    design = blueprint_of(study, review_study(study))
    pilot: Dataset | Pilot | None = ratings
    if ratings is None and study.usable:
        from survey.dataset import dataset_of
        from tropelab.planning.pilot import pilot_of

        try:
            pilot = pilot_of(dataset_of(study, reference))
        except UserError as error:
            design.notes.append(f"The study's own ratings were not used: {error}.")
    return api.power(pilot, design=design, **options)


def blueprint_of(study: Study, review: Review) -> Blueprint:
    design, counts = study.design, _candidate_counts(study, review)
    if design.dealt_per_page or not all(isinstance(each, Slider) for each in design.asked):
        raise UserError("the planner is only for studies that show all their systems on sliders")
    if len(counts) < 2:
        raise UserError(f"{study} has only one system, so there is no difference to plan for")
    # The comparison that has the least to go on stands for all.
    first, second = min(combinations(counts, 2), key=lambda pair: _information(counts, *pair))
    shown = len(set().union(*counts.values()))
    common = counts[first].keys() & counts[second].keys()
    if len(common) < 2:
        raise UserError(f"{first} and {second} have fewer than two items in common to plan with")
    candidates = harmonic_mean([counts[name][item] for name in (first, second) for item in common])
    excluded, why_excluded = _excluded(study)
    notes = []
    if len(common) < shown:
        notes.append(
            f"{first} and {second} have only {len(common):,} of the {shown:,} items in common, "
            "and the plan counts those alone."
        )
    if (shared := _share_in_common(study)) > SOME_SHARED:
        notes.append(
            f"{shared:.0%} of the candidates are proposed by several systems. Those cannot differ, "
            "so the others must differ by more than the difference asked for."
        )
    return Blueprint(
        candidates=round(candidates, 2),
        items_per_participant=min(design.items_per_participant, shown) * len(common) / shown,
        comparisons=comb(len(counts), 2),
        excluded=excluded,
        reward=design.reward,
        currency=design.currency,
        size=(len(common), study.participants),
        why_excluded=why_excluded,
        notes=notes,
    )


def _candidate_counts(study: Study, review: Review) -> dict[str, dict[int, int]]:
    """By system and item, as participants will see them."""
    shown = {item.id for item in review.shown}
    stored: dict[int, Counter[int]] = defaultdict(Counter)
    groups = Candidate.objects.filter(item__study=study).values_list("system", "item")
    for system_id, item_id, count in groups.annotate(Count("id")):
        stored[system_id][item_id] = count
    counts = {}
    for system in study.systems.all():
        if system.options is not None and study.is_draft:  # It may have yet to run, or run again.
            counts[system.name] = dict.fromkeys(shown, study.design.candidates_per_system)
        else:
            counts[system.name] = {id: n for id, n in stored[system.id].items() if id in shown}
    return counts


def _share_in_common(study: Study) -> float:
    texts = Candidate.objects.filter(item__study=study, item__dropped="").values("item", "text")
    counts = list(texts.annotate(count=Count("id")).values_list("count", flat=True))
    return sum(count for count in counts if count > 1) / max(sum(counts), 1)


def _information(counts: dict[str, dict[int, int]], first: str, second: str) -> tuple[int, int]:
    common = counts[first].keys() & counts[second].keys()
    return len(common), sum(min(counts[first][id], counts[second][id]) for id in common)


def _excluded(study: Study) -> tuple[float, str]:
    """The share of finishers to expect, and where it comes from."""
    design, finished = study.design, study.visits.exclude(finished_at=None)
    counts = finished.aggregate(all=Count("id"), excluded=Count("id", filter=~Q(exclusion="")))
    if not study.is_simulated and counts["all"] >= ENOUGH_FINISHERS:
        share = min(counts["excluded"] / counts["all"], 0.95)
        return share, f"So far {share:.0%} of those who finished were excluded."
    if design.exclusions.failed_checks and metaphor.has_its_check(design):
        share = STUDY_OF_2019.excluded
        return share, f"In 2019 the “fiery temper” check excluded {share:.0%}, as assumed here."
    if stated_rules(design)[1:]:  # The first is always for those who did not finish.
        return ASSUMED_EXCLUDED, f"The study's rules are assumed to exclude {ASSUMED_EXCLUDED:.0%}."
    return 0, "The study has no rule that excludes anyone who finishes."
