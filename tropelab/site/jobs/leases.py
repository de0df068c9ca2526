"""Claims a job, and holds it for as long as this process is alive and at work on it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F
from django.db.models.functions import Now

from tropelab.errors import Message, UserError
from tropelab.site.jobs.models import Job

BEAT_SECONDS = 4
LEASE = timedelta(seconds=20)  # Always measured on the database's clock, which all machines share.

logger = logging.getLogger(__name__)


def perform[J: Job](model: type[J], job_id: int, work: Callable[[J], None]) -> None:
    """Does the job unless it is done or in other hands: any message may arrive twice."""
    jobs = model.objects.filter(pk=job_id)
    claim = {"state": Job.State.RUNNING, "due_at": Now() + LEASE, "attempts": F("attempts") + 1}
    if not jobs.filter(state=Job.State.WAITING).update(**claim) or not (job := jobs.first()):
        return
    running = jobs.filter(state=Job.State.RUNNING)
    try:
        with repeating(lambda: running.update(due_at=Now() + LEASE)):
            work(job)
    except UserError as error:
        job.fail(Message.of(error).stored())
    except OperationalError, InterfaceError:
        raise  # The database is away. The lease will lapse, and the job will be sent again.
    except Exception as error:
        logger.exception("%s %s failed", model.__name__, job_id)
        job.fail(f"{type(error).__name__}: {error}")
    except KeyboardInterrupt:
        running.update(state=Job.State.WAITING, due_at=Now(), attempts=F("attempts") - 1)
        raise


@contextmanager
def outlasting_the_database() -> Iterator[None]:
    """Logs a database's failure, and has the next query connect anew."""
    try:
        yield
    except (DatabaseError, InterfaceError) as error:
        logger.warning("Cannot use the database: %s", error)
        connection.close()


@contextmanager
def repeating(action: Callable[[], object]) -> Iterator[None]:
    """Calls `action` every few seconds, in a thread that outlasts a database restart."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(BEAT_SECONDS):
            with outlasting_the_database():
                action()
        connection.close()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
