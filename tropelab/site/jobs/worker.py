"""Runs workers: one process for each queue, so that no report waits behind a model."""

import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Sequence

from django.conf import settings
from django.db.models.functions import Now

from tropelab.errors import UserError
from tropelab.site.jobs.celery import app
from tropelab.site.jobs.dispatch import sweep, workers_on
from tropelab.site.jobs.foreground import POLL_SECONDS, do_next
from tropelab.site.jobs.leases import LEASE, outlasting_the_database, repeating
from tropelab.site.jobs.models import Job, Worker
from tropelab.site.processes import spawn_worker

RESTART_SECONDS = 2

logger = logging.getLogger(__name__)


def work(queue: str) -> None:
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"

    def beat() -> None:
        Worker.objects.update_or_create(name=name, defaults={"queue": queue, "seen_at": Now()})
        sweep()

    Worker.objects.filter(seen_at__lt=Now() - LEASE * 100).delete()
    beat()
    logger.info("The worker %s is ready", name)
    try:
        with repeating(beat):
            if settings.REDIS_URL:
                _take_from_redis(queue, name)
            else:
                _take_from_database(queue)
    finally:
        Worker.objects.filter(name=name).delete()


def _take_from_redis(queue: str, name: str) -> None:
    # Its advice names an option of Celery's own command, which ours does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    worker = app.Worker(
        hostname=name,
        queues=[queue],
        pool_cls="solo",  # It never forks, which CUDA would not survive, and keeps loaded models.
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    if worker.exitcode:
        sys.exit(worker.exitcode)


def _take_from_database(queue: str) -> None:
    """Like a Celery worker, it finishes the job in hand when it is told to stop."""
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    kinds = [model for model in Job.__subclasses__() if queue == model.QUEUE]
    while not stop.is_set():
        with outlasting_the_database():
            done = [do_next(model.objects.all()) for model in kinds]
            if any(done):
                continue
        time.sleep(POLL_SECONDS)


def check_alive(queues: Sequence[str]) -> None:
    for queue in queues:
        if not workers_on(queue, socket.gethostname()):
            raise UserError(f"no worker on this host has been seen on the {queue} queue")


def supervise(queues: Sequence[str]) -> None:
    """Keeps a worker on each queue, starting a new one if, say, it is killed for its memory."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    children = {queue: spawn_worker("--queue", queue) for queue in queues}
    try:
        while True:
            time.sleep(RESTART_SECONDS)
            for queue, child in children.items():
                if child.poll() is not None:
                    logger.warning("The %s worker ended; starting another", queue)
                    children[queue] = spawn_worker("--queue", queue)
    finally:
        for child in children.values():
            child.terminate()
        for child in children.values():
            child.wait()
