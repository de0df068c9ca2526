"""The statements behind every page. The ORM takes longer to build them than they take to run."""

import json
from datetime import UTC, datetime
from typing import Any

from django.db import connection

from tropelab.survey.models import Visit


def visit_by_token(token: str) -> Visit | None:
    """With what a page needs. Its other fields load when they are first used."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id, study_id, plan, step, seen_at FROM survey_visit WHERE token = %s", [token]
        )
        if (row := cursor.fetchone()) is None:
            return None
    id, study_id, plan, step, seen_at = row
    values = [id, study_id, json.loads(plan), step, seen_at.replace(tzinfo=UTC)]
    return Visit.from_db(connection.alias, ["id", "study_id", "plan", "step", "seen_at"], values)


def advance(visit: Visit, now: datetime, **trial: Any) -> int | None:
    """Moves the visit on and stores its trial; gives that trial's ID.

    Of two requests for one page, the second waits at the update, matches no row and gets None.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE survey_visit SET step = step + 1, seen_at = %s WHERE id = %s AND step = %s",
            [connection.ops.adapt_datetimefield_value(now), visit.id, visit.step],
        )
        if not cursor.rowcount:
            return None
        cursor.execute(
            f"INSERT INTO survey_trial (visit_id, step, {', '.join(trial)}) "
            f"VALUES (%s, %s{', %s' * len(trial)}) RETURNING id",
            [visit.id, visit.step, *trial.values()],
        )
        return cursor.fetchone()[0]
