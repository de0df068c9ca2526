"""Sends jobs to workers, and sends again whatever a dead worker or the broker lost."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now
from kombu import Connection
from kombu.exceptions import OperationalError
from redis import RedisError

from tropelab.site.jobs.celery import app
from tropelab.site.jobs.leases import BEAT_SECONDS
from tropelab.site.jobs.models import Job, Worker

RESEND_AFTER = timedelta(seconds=10)
MOST_ATTEMPTS = 3

logger = logging.getLogger(__name__)


def send(jobs: Sequence[Job]) -> None:
    """Sends after the commit. If the broker is down, the jobs wait for the next sweep.

    Without Redis there is nothing to send, since workers then look in the database.
    """
    if jobs and settings.REDIS_URL:
        transaction.on_commit(partial(_publish, jobs))


def _publish(jobs: Sequence[Job]) -> None:
    try:
        with _broker() as broker:
            for job in jobs:
                app.send_task(job.TASK, (job.pk,), queue=job.QUEUE, connection=broker)
    except (OperationalError, RedisError, OSError) as error:
        logger.warning("The broker did not answer (%s); the jobs will be sent when it does", error)


def reclaim(model: type[Job]) -> list[Job]:
    """Takes back the jobs whose worker has stopped renewing its lease."""
    lapsed = model.objects.filter(state=Job.State.RUNNING, due_at__lt=Now())
    reclaimed = []
    for job in lapsed.only("attempts"):
        if job.attempts >= MOST_ATTEMPTS:
            job.fail(
                f"{MOST_ATTEMPTS} workers died on it, perhaps for lack of memory or a GPU's fault"
            )
        elif lapsed.filter(pk=job.pk).update(state=Job.State.WAITING, due_at=Now() + RESEND_AFTER):
            reclaimed.append(job)
    return reclaimed


def sweep() -> None:
    """Every worker does this every few seconds, so no single process has to survive."""
    for model in Job.kinds():
        jobs = reclaim(model)
        # A job that waits behind an empty queue has lost its message.
        overdue = model.objects.filter(state=Job.State.WAITING, due_at__lt=Now())
        if settings.REDIS_URL and overdue.exists() and _queue_length(model.QUEUE) == 0:
            jobs += overdue.only("pk").order_by("pk")
            overdue.update(due_at=Now() + RESEND_AFTER)
        send(jobs)


def _queue_length(queue: str) -> int | None:
    try:
        with _broker() as broker:
            # Not a passive declaration, which Redis refuses for an empty queue.
            return broker.default_channel.queue_declare(queue).message_count  # type: ignore[attr-defined]
    except OperationalError, RedisError, OSError:
        return None


@contextmanager
def _broker() -> Iterator[Connection]:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)  # By default kombu would wait for ever.
        yield broker


def workers_on(queue: str, host: str = "", **traits: bool) -> int:
    recently = Now() - timedelta(seconds=4 * BEAT_SECONDS)
    alive = Worker.objects.filter(queue=queue, seen_at__gt=recently)
    return alive.filter(name__endswith=host, **traits).count()
