"""The statements behind every page. The ORM takes longer to build them than they take to run."""

import json
from datetime import UTC, datetime
from typing import Any

from django.db import connection

from tropelab.survey.models import Study, Visit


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


def advance(visit: Visit, now: datetime, expires_at: datetime, **trial: Any) -> int | None:
    """Moves the visit on, renews its hold and stores its trial; gives that trial's ID.

    Of two requests for one page, the second waits at the update, matches no row and gets None.
    """
    times = map(connection.ops.adapt_datetimefield_value, (now, expires_at))
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE survey_visit SET step = step + 1, seen_at = %s, expires_at = %s "
            "WHERE id = %s AND step = %s",
            [*times, visit.id, visit.step],
        )
        if not cursor.rowcount:
            return None
        cursor.execute(
            f"INSERT INTO survey_trial (visit_id, step, {', '.join(trial)}) "
            f"VALUES (%s, %s{', %s' * len(trial)}) RETURNING id",
            [visit.id, visit.step, *trial.values()],
        )
        return cursor.fetchone()[0]
