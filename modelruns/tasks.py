from modelruns.models import Chunk, Probe
from tropelab.site.jobs.celery import app
from tropelab.site.jobs.leases import perform


@app.task
def run_chunk(chunk_id: int) -> None:
    from modelruns.chunks import interpret_chunk  # Brings torch with it.

    perform(Chunk, chunk_id, interpret_chunk)


@app.task
def run_probe(probe_id: int) -> None:
    from modelruns.probing import read_probe

    perform(Probe, probe_id, read_probe)
