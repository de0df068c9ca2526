"""Stores a submitted page, exactly once."""

from contextlib import nullcontext

from django.db import transaction
from django.utils import timezone

from tropelab.survey.assignment import settle
from tropelab.survey.models import Rating, Trial, Visit
from tropelab.survey.script import Kind, Step, launched_script
from tropelab.survey.studies import locked
from tropelab.tables.ratings import FAILED_CHECK


def submit(visit: Visit, values: list[int]) -> bool:
    """Stores the visit's current page, unless another request already has.

    When this returns, the page is committed and `visit` is up to date.
    """
    script, step, now = (
        launched_script(visit.study_id),
        Step(*visit.plan[visit.step]),
        timezone.now(),
    )
    changes: dict[str, object] = {"step": visit.step + 1, "seen_at": now}
    trial = Trial(visit=visit, step=visit.step, seconds=(now - visit.seen_at).total_seconds())
    if step.kind == Kind.CHECK:
        texts = script.stimulus(step).sliders
        trial.answers = {texts[place]: v for place, v in zip(step.sliders, values, strict=True)}
        if not script.design.checks[step.subject].passed_by(trial.answers):
            changes["passed_check"] = False
    is_last = visit.step + 1 == len(visit.plan)

    # The study is locked before the visit, as an arrival locks them, so the two cannot deadlock.
    with transaction.atomic(), locked(visit.study_id) if is_last else nullcontext() as study:
        # Of two requests for one page, the second waits here and then matches no row.
        stored = Visit.objects.filter(id=visit.id, step=visit.step).update(**changes)
        if stored:
            trial.save()
            if step.kind == Kind.ITEM:
                Rating.objects.bulk_create(
                    Rating(trial=trial, candidate_id=candidate, position=position, value=value)
                    for position, (candidate, value) in enumerate(
                        zip(step.sliders, values, strict=True), 1
                    )
                )
        visit.refresh_from_db()
        if stored and study:
            visit.finished_at = now
            visit.exclusion = "" if visit.passed_check else FAILED_CHECK
            settle(study, visit)
            visit.save()
    return bool(stored)
