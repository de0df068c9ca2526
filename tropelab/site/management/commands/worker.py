import os
from argparse import SUPPRESS
from typing import Any

from django.core.management.base import CommandParser

from tropelab.site.management import base

QUEUES = ["models", "analyses"]


class Command(base.Command):
    help = "Do background work: model runs, on a GPU if there is one, and analyses."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--queue", choices=QUEUES, help="only this one; default: a process for each")
        add("--threads", type=base.positive, help="CPU threads for a model; default: one a core")
        add("--check", action="store_true", help="only say whether workers are alive on this host")
        add("--parent", type=int, help=SUPPRESS)

    def handle(self, *, queue: str | None, threads: int | None, **options: Any) -> None:
        from tropelab.site.database import ensure_database
        from tropelab.site.jobs.worker import check_alive, supervise, work
        from tropelab.site.processes import end_with

        if options["check"]:
            check_alive([queue] if queue else QUEUES)
            return
        if options["parent"]:
            end_with(options["parent"])
        if threads:
            os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
        ensure_database()
        if queue:
            work(queue)
        else:
            supervise(QUEUES)
