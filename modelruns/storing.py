"""Stores what a run has made. Call these inside `studies.editing`."""

from collections.abc import Sequence
from typing import NamedTuple

from modelruns.models import Replacement, Run
from survey.models import Candidate, Failure, Item, System
from survey.studies import BATCH
from tropelab.errors import UserError


class Result(NamedTuple):
    item_id: int
    candidates: Sequence[tuple[str, float | None]]
    problem: str


def provenance_so_far(run: Run) -> dict:
    """What made the results that the run's next ones will join."""
    return run.provenance if run.replaces else run.system.provenance


def store(run: Run, results: Sequence[Result], provenance: dict) -> None:
    if run.replaces:
        waiting = (Replacement(run=run, **result._asdict()) for result in results)
        Replacement.objects.bulk_create(waiting, BATCH)
        run.provenance = provenance
        run.save(update_fields=["provenance"])
        if problem := replace_if_whole(run):
            raise UserError(gave_nothing(problem))
    else:
        _add(run.system, results, provenance)


def gave_nothing(one_items_problem: str) -> str:
    return f"it gave no candidate for any item; for one, {one_items_problem}"


def replace_if_whole(run: Run) -> str:
    """A run without a single candidate is discarded instead, and this gives one item's problem."""
    system = run.system
    if (
        not run.replaces
        or run.replacements.count() < Item.objects.filter(study=system.study_id).count()
    ):
        return ""
    waiting = run.replacements.order_by("item_id").values_list(*Result._fields)
    results = [Result(*row) for row in waiting]
    run.replacements.all().delete()
    if system.candidates.exists() and not any(result.candidates for result in results):
        return results[0].problem
    system.candidates.all().delete()
    system.failures.all().delete()
    _add(system, results, run.provenance)
    run.replaces, run.provenance = False, {}
    run.save(update_fields=["replaces", "provenance"])
    return ""


def _add(system: System, results: Sequence[Result], provenance: dict) -> None:
    candidates = [
        Candidate(item_id=result.item_id, system_id=system.id, rank=rank, text=text, score=score)
        for result in results
        for rank, (text, score) in enumerate(result.candidates, 1)
    ]
    failures = [
        Failure(item_id=r.item_id, system=system, reason=r.problem) for r in results if r.problem
    ]
    Candidate.objects.bulk_create(candidates, BATCH)
    Failure.objects.bulk_create(failures, BATCH)
    if provenance != system.provenance:
        System.objects.filter(id=system.id).update(provenance=provenance)
