"""Long runs of writes that leave room for live participants.

SQLite has one writer at a time and no queue: a waiting writer only looks again now and then, every
50 ms or sooner during its first quarter of a second. So it never gets in between transactions that
follow each other at once, however short they are.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import batched

from django.db import connection
from django.db.models import QuerySet

WORK_SECONDS, REST_SECONDS = 0.1, 0.05
ROWS_A_DELETE = 25


def in_turns[Step](steps: Iterable[Step]) -> Iterator[Step]:
    """Rests between steps now and then. Each step must commit what it writes."""
    rested = time.monotonic()
    for step in steps:
        yield step
        if connection.vendor == "sqlite" and time.monotonic() - rested > WORK_SECONDS:
            time.sleep(REST_SECONDS)
            rested = time.monotonic()


def delete_in_turns(rows: QuerySet) -> None:
    ids = list(rows.values_list("id", flat=True))
    for some in in_turns(batched(ids, ROWS_A_DELETE)):
        rows.model.objects.filter(id__in=some).delete()
