"""Runs a study's models and waits for them."""

from modelruns.runs import (
    awaiting_replacement,
    chunks_of,
    needs_generating,
    progress,
    start_runs,
    wait_for,
)
from modelruns.storing import gave_nothing
from survey.models import Study
from tropelab.errors import UserError, listing
from tropelab.site.jobs.dispatch import send


def generate(study: Study, chunk_size: int | None = None, afresh: bool = False) -> None:
    send(start_runs(study, chunk_size, afresh))
    wait_for(chunks_of(study), "Generating")
    now = progress(study)
    if now.done == now.total:
        if needs_generating(study):
            raise UserError(f"{study} was changed during the run; generate again")
        _require_candidates(study)
        return
    problems = [f"{system}: {error}" for system, error in now.errors.items()]
    problems = problems or [f"the run was cancelled; `tropelab generate {study}` resumes it"]
    if kept := [each for each in awaiting_replacement(study) if each.candidates.exists()]:
        problems.append(f"the earlier candidates of {listing(map(str, kept))} are still stored")
    raise UserError("; ".join(problems))


def _require_candidates(study: Study) -> None:
    problems = [
        f"{system}: {gave_nothing(str(failure))}"
        for system in study.systems.filter(options__isnull=False)
        if not system.candidates.exists() and (failure := system.failures.first())
    ]
    if problems:
        raise UserError("; ".join(problems))
