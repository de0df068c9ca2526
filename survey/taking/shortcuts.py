"""All that the survey does in an unusual way for the sake of speed.

docs/performance.md says what each is worth, and how that is measured. One that falls below 15% of
the crowd benchmark should go.

- Hand-written statements for what every page and arrival reads and writes. The ORM takes longer to
  build them than they take to run.
- Jinja for participants' pages, where Django's own engine is slow with many fields.
"""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection
from django.templatetags.static import static
from jinja2 import Environment, FileSystemLoader

from survey.models import Study, Visit
from survey.pages.texts import breakable
from survey.pages.types import Given
from survey.responses.base import LONGEST_ANSWER
from survey.taking.forms import Submission


def visit_by_token(token: str) -> Visit | None:
    """With what a page needs. Its other fields, and its study's, load when they are first used."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT v.id, study_id, plan, step, place, expires_at, seen_at, time_limit "
            "FROM survey_visit v JOIN survey_study s ON s.id = study_id WHERE token = %s",
            [token],
        )
        if (row := cursor.fetchone()) is None:
            return None
    id, study_id, plan, step, place, *times, time_limit = row
    visit = Visit.from_db(
        connection.alias,
        ["id", "study_id", "plan", "step", "place", "expires_at", "seen_at"],
        [id, study_id, json.loads(plan), step, place, *(t.replace(tzinfo=UTC) for t in times)],
    )
    visit.study = Study.from_db(connection.alias, ["id", "time_limit"], [study_id, time_limit])
    return visit


def advance(visit: Visit, now: datetime, expires_at: datetime, submission: Submission) -> bool:
    """Moves the visit on, renews its hold, and stores its page with the answers.

    Of two requests for one page, the second waits at the update, matches no row and gets False.
    """
    times = map(connection.ops.adapt_datetimefield_value, (now, expires_at))
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE survey_visit SET step = step + 1, seen_at = %s, expires_at = %s "
            "WHERE id = %s AND step = %s",
            [*times, visit.id, visit.step],
        )
        if not cursor.rowcount:
            return False
        cursor.execute(
            "INSERT INTO survey_trial (visit_id, step, seconds, focus_losses, scripted) "
            "VALUES (%s, %s, %s, %s, %s) RETURNING id",
            [
                visit.id,
                visit.step,
                submission.seconds,
                submission.focus_losses,
                submission.scripted,
            ],
        )
        (trial,) = cursor.fetchone()
        if answers := submission.answers:
            rows = ", ".join("(%s, %s, %s, %s, %s, %s)" for _ in answers)
            cursor.execute(
                f"INSERT INTO survey_answer (trial_id, {', '.join(Given._fields)}) VALUES {rows}",
                [cell for answer in answers for cell in (trial, *answer)],
            )
    return True


def save_books(items: Iterable[tuple[float, int, int, int, dict]]) -> None:
    """Each is a `coverage.Covered`."""
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE survey_item SET turn = %s, lottery = %s, coverage = %s, tally = %s "
            "WHERE id = %s",
            [(turn, lot, count, json.dumps(tally), id) for turn, lot, id, count, tally in items],
        )


def render(template: str, context: dict[str, Any]) -> str:
    return TEMPLATES.get_template(f"survey/{template}.html").render(context)


@cache
def _control(html: str) -> Callable:
    """A response kind's markup, as a function."""
    source = f"{{% macro control(criterion, field, words) %}}{html}{{% endmacro %}}"
    parts = vars(TEMPLATES.get_template("survey/controls.html").module)
    return vars(TEMPLATES.from_string(source).make_module(parts))["control"]


TEMPLATES = Environment(
    loader=FileSystemLoader(settings.ROOT / "templates"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"static": cache(static), "control": _control, "longest": LONGEST_ANSWER}
TEMPLATES.filters["breakable"] = breakable
