"""Stores a submitted page, exactly once."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from tropelab.sql import insert
from tropelab.survey.assignment import settle
from tropelab.survey.exclusions import judge
from tropelab.survey.models import Rating, Trial, Visit
from tropelab.survey.script import Kind, Step, launched_script
from tropelab.survey.studies import locked


@dataclass
class Page:
    """What a participant gave on one page."""

    values: list[int] = field(default_factory=list)  # Its sliders, from the top.
    answers: dict[str, str] = field(default_factory=dict)
    focus_losses: int | None = None
    scripted: bool = False
    seconds: float | None = None  # By default, the time since the page before.


def submit(visit: Visit, page: Page) -> bool:
    """Stores the visit's current page, unless another request already has.

    When this returns, the page is committed and `visit` is up to date.
    """
    script, step, now = (
        launched_script(visit.study_id),
        Step(*visit.plan[visit.step]),
        timezone.now(),
    )
    given = list(zip(step.sliders, page.values, strict=True))
    trial = Trial(
        visit_id=visit.id,
        step=visit.step,
        seconds=page.seconds or (now - visit.seen_at).total_seconds(),
        focus_losses=page.focus_losses,
        scripted=page.scripted,
        answers=page.answers or None,
    )
    if step.kind in (Kind.PRACTICE, Kind.CHECK):
        texts = script.stimulus(step).sliders
        trial.answers = {texts[place]: value for place, value in given}
    is_last = visit.step + 1 == len(visit.plan)

    # The study is locked before the visit, as an arrival locks them, so the two cannot deadlock.
    with locked(visit.study_id) if is_last else transaction.atomic() as study:
        # Of two requests for one page, the second waits here and then matches no row.
        advanced = Visit.objects.filter(id=visit.id, step=visit.step)
        if not advanced.update(step=visit.step + 1, seen_at=now):
            visit.refresh_from_db()
            return False
        trial.save()
        if step.kind == Kind.ITEM:
            rows = [(trial.id, position, *pair) for position, pair in enumerate(given, 1)]
            insert(Rating, ["trial_id", "position", "candidate_id", "value"], rows)
        visit.step, visit.seen_at = visit.step + 1, now
        if study:
            visit.refresh_from_db()
            visit.finished_at = now
            judge(script, visit)
            settle(study, visit)
            visit.save()
    return True
