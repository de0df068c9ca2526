"""Stores a submitted page, exactly once."""

import json
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from tropelab.sql import insert
from tropelab.survey.assignment import require_place
from tropelab.survey.exclusions import judge
from tropelab.survey.models import Rating, Visit
from tropelab.survey.places import hold_length, settle
from tropelab.survey.queries import advance
from tropelab.survey.script import COMMENT, Kind, Step, launched_script
from tropelab.survey.studies import locked

FIELDS = [field.attname for field in Visit._meta.concrete_fields]
OUTCOME = ["finished_at", "passed_check", "flags", "comment", "exclusion", "place", "surplus"]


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

    When this returns, the page is committed and `visit` is up to date. A last page raises
    `TurnedAway`, and is not stored, if finishing would break the cap.
    """
    script, now = launched_script(visit.study_id), timezone.now()
    step = Step(*visit.plan[visit.step])
    given = list(zip(step.sliders, page.values, strict=True))
    answers: dict = {column: text for column, text in page.answers.items() if column != COMMENT}
    if step.kind in (Kind.PRACTICE, Kind.CHECK):
        texts = script.stimulus(step).sliders
        answers = {texts[place]: value for place, value in given}
    is_last = visit.step + 1 == len(visit.plan)
    expires_at = now + hold_length(visit.study)
    elapsed = max((now - visit.seen_at).total_seconds(), 0)  # The clock may have been set back.

    # The study is locked before the visit, as an arrival locks them, so the two cannot deadlock.
    with locked(visit.study_id) if is_last else transaction.atomic() as study:
        trial = advance(
            visit,
            now,
            expires_at,
            seconds=page.seconds or elapsed,
            focus_losses=page.focus_losses,
            scripted=page.scripted,
            answers=json.dumps(answers) if answers else None,
        )
        if trial is None:
            visit.refresh_from_db(fields=FIELDS)
            return False
        if step.kind == Kind.ITEM:
            rows = [(trial, position, *pair) for position, pair in enumerate(given, 1)]
            insert(Rating, ["trial_id", "position", "candidate_id", "value"], rows)
        visit.step, visit.seen_at, visit.expires_at = visit.step + 1, now, expires_at
        if study:
            visit.refresh_from_db(fields=FIELDS)
            require_place(study, visit)
            visit.finished_at, visit.comment = now, page.answers.get(COMMENT, "")
            judge(script, visit)
            settle(study, visit)
            visit.save(update_fields=OUTCOME)
    return True
