from tropelab.jobs.celery import app
from tropelab.jobs.running import perform
from tropelab.modelruns.models import Chunk, Probe


@app.task
def run_chunk(chunk_id: int) -> None:
    from tropelab.modelruns.work import interpret_chunk  # Brings torch with it.

    perform(Chunk, chunk_id, interpret_chunk)


@app.task
def run_probe(probe_id: int) -> None:
    from tropelab.modelruns.probing import read_probe

    perform(Probe, probe_id, read_probe)
