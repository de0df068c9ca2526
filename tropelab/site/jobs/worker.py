"""Runs workers: one process for each queue, so that no report waits behind a model."""

import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from subprocess import Popen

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


def work(queue: str, has_gpu: bool = False) -> None:
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"

    def beat() -> None:
        signs = {"queue": queue, "has_gpu": has_gpu, "seen_at": Now()}
        Worker.objects.update_or_create(name=name, defaults=signs)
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
    kinds = [model for model in Job.kinds() if queue == model.QUEUE]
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


def without_the_gpus(queues: Sequence[str]) -> list[str]:
    """Those on which no worker with a GPU is alive."""
    return [queue for queue in queues if not workers_on(queue, has_gpu=True)]


def supervise(queues: Callable[[], Sequence[str]]) -> None:
    """Keeps a worker on each queue, starting a new one if, say, it is killed for its memory."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    children: dict[str, Popen] = {}
    leaving: list[Popen] = []
    wanted: Sequence[str] = ()
    try:
        while True:
            with outlasting_the_database():
                wanted = queues()
            for queue, child in list(children.items()):
                if child.poll() is not None:
                    logger.warning("The %s worker ended; starting another", queue)
                    del children[queue]
                elif queue not in wanted:
                    logger.info("Leaving the %s queue to a worker with a GPU", queue)
                    child.terminate()
                    leaving.append(children.pop(queue))
            children |= {q: spawn_worker("--queue", q) for q in wanted if q not in children}
            leaving = [child for child in leaving if child.poll() is None]
            time.sleep(RESTART_SECONDS)
    finally:
        for child in children.values():
            child.terminate()
        for child in (*children.values(), *leaving):
            child.wait()
