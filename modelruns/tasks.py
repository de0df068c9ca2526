import logging
from collections.abc import Callable

from celery.exceptions import WorkerTerminate

from modelruns.models import Chunk, Probe, ScoreChunk
from tropelab.site.jobs.celery import app
from tropelab.site.jobs.leases import perform
from tropelab.site.jobs.models import Job
lazy from modelruns.chunks import interpret_chunk, score_chunk
lazy from modelruns.probing import read_probe
lazy from tropelab.systems.backends.device import is_fatal

logger = logging.getLogger(__name__)


@app.task
def run_chunk(chunk_id: int) -> None:
    perform(Chunk, chunk_id, _while_the_gpu_works(interpret_chunk))


@app.task
def run_score_chunk(chunk_id: int) -> None:
    perform(ScoreChunk, chunk_id, _while_the_gpu_works(score_chunk))


@app.task
def run_probe(probe_id: int) -> None:
    perform(Probe, probe_id, _while_the_gpu_works(read_probe))


def _while_the_gpu_works[J: Job](work: Callable[[J], None]) -> Callable[[J], None]:
    """Living on would fail every job. This one is sent again when its lease lapses."""

    def guarded(job: J) -> None:
        try:
            work(job)
        except RuntimeError as error:
            if not is_fatal(error):
                raise
            logger.critical("This process can no longer use the GPU, and ends: %s", error)
            raise WorkerTerminate(1) from error

    return guarded
