import os
from argparse import SUPPRESS
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.site.management import base
lazy from tropelab.site.database import ensure_database
lazy from tropelab.site.jobs.worker import check_alive, supervise, without_the_gpus, work
lazy from tropelab.site.processes import end_with
lazy from tropelab.systems.backends.device import device

QUEUES = ["models", "analyses"]


class Command(base.Command):
    help = "Do background work: model runs, on a GPU if there is one, and analyses."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--queue", choices=QUEUES, help="only this one; default: a process for each")
        add("--threads", type=base.positive, help="CPU threads for a model; default: one a core")
        add("--device", choices=["auto", "cpu", "cuda"], help="default: TROPELAB_DEVICE, or auto")
        add(
            "--yield-to-gpu",
            action="store_true",
            help="leave the models' queue while a worker with --device cuda is on it",
        )
        add("--check", action="store_true", help="only say whether workers are alive on this host")
        add("--parent", type=int, help=SUPPRESS)

    def handle(self, *, queue: str | None, threads: int | None, **options: Any) -> None:
        def queues() -> list[str]:
            wanted = [queue] if queue else QUEUES
            return without_the_gpus(wanted) if options["yield_to_gpu"] else wanted

        if options["check"]:
            check_alive(queues())
            return
        if options["parent"]:
            end_with(options["parent"])
        if threads:
            os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
        if options["device"]:
            os.environ["TROPELAB_DEVICE"] = options["device"]
        has_gpu = queue != "analyses" and os.environ.get("TROPELAB_DEVICE", "").lower() == "cuda"
        if has_gpu and options["yield_to_gpu"]:
            raise UserError("a worker that demands a GPU would yield to itself")
        if has_gpu:
            device()  # If there is none, that shows before any job is taken.
        ensure_database()
        if queue and not options["yield_to_gpu"]:
            work(queue, has_gpu)
        else:
            supervise(queues)
