"""Runs a study's models and waits for them."""

from tqdm import tqdm

from tropelab.errors import UserError
from tropelab.jobs.models import Job
from tropelab.modelruns.runs import CHUNK_SIZE, chunks_of, progress, start_runs
from tropelab.modelruns.tasks import run_chunk
from tropelab.survey.models import Study


def generate(study: Study, chunk_size: int = CHUNK_SIZE, afresh: bool = False) -> None:
    start_runs(study, chunk_size, afresh)
    now = progress(study)
    waiting = chunks_of(study).filter(state=Job.State.WAITING).order_by("id")
    with tqdm(desc="Generating", initial=now.done, total=now.total, disable=None) as bar:
        while not now.errors and (chunk := waiting.first()):
            run_chunk.apply((chunk.id,), throw=True)
            now = progress(study)
            bar.update(now.done - bar.n)
    if now.errors:
        raise UserError("; ".join(f"{system}: {error}" for system, error in now.errors.items()))
