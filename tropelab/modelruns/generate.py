"""Runs a study's models and waits for them."""

from django.conf import settings
from tqdm import tqdm

from tropelab.errors import UserError
from tropelab.jobs.dispatch import send
from tropelab.jobs.waiting import see_through
from tropelab.modelruns.runs import chunks_of, progress, start_runs
from tropelab.survey.models import Study


def generate(study: Study, chunk_size: int | None = None, afresh: bool = False) -> None:
    chunks = start_runs(study, chunk_size, afresh)
    if settings.REDIS_URL:
        send(chunks)
    with tqdm(desc="Generating", total=progress(study).total, disable=None) as bar:
        for _ in see_through(chunks_of(study)):
            bar.update(progress(study).done - bar.n)
    now = progress(study)
    if now.errors:
        raise UserError("; ".join(f"{system}: {error}" for system, error in now.errors.items()))
    if now.done < now.total:
        raise UserError(f"the run was cancelled; `tropelab generate {study}` resumes it")
