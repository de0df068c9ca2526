"""Starts a study's runs and reports on them."""

from dataclasses import dataclass

from django.db.models import QuerySet

from tropelab.jobs.models import Job
from tropelab.modelruns.assets import code_version, file_hashes
from tropelab.modelruns.models import Chunk, Run
from tropelab.survey.models import Candidate, Failure, Study, System
from tropelab.survey.studies import BATCH, editing

CHUNK_SIZE = 250


@dataclass(frozen=True)
class Progress:
    done: int  # Counted in pairs of an item and a system.
    total: int
    active: bool
    errors: dict[str, str]  # Why a run failed, by system.


def chunks_of(study: Study) -> QuerySet[Chunk]:
    return Chunk.objects.filter(run__system__study=study)


def start_runs(study: Study, chunk_size: int = CHUNK_SIZE, afresh: bool = False) -> list[Chunk]:
    """Adds chunks for whatever is neither stored nor under way."""
    systems = list(study.systems.filter(options__isnull=False))
    # Hashing gigabytes takes a while, so it comes before the lock.
    hashes = {system.id: file_hashes(system.options or {}) for system in systems}
    chunks = []
    with editing(study.id):
        item_ids = list(study.items.values_list("id", flat=True))
        chunks_of(study).exclude(state__in=Job.OPEN).delete()
        for system in study.systems.filter(id__in=hashes):
            run = _current_run(system, hashes[system.id], afresh)
            covered = {
                *system.candidates.values_list("item", flat=True),
                *system.failures.values_list("item", flat=True),
                *(id for chunk in run.chunks.all() for id in chunk.item_ids),
            }
            ids = [id for id in item_ids if id not in covered]
            starts = range(0, len(ids), chunk_size)
            chunks += [Chunk(run=run, item_ids=ids[at : at + chunk_size]) for at in starts]
        return Chunk.objects.bulk_create(chunks, BATCH)


def _current_run(system: System, hashes: dict[str, str], afresh: bool) -> Run:
    inputs = {"file_hashes": hashes, "code_version": code_version()}
    run = Run.objects.filter(system=system).first()
    if run and not afresh and all(getattr(run, name) == value for name, value in inputs.items()):
        return run
    Run.objects.filter(system=system).delete()
    system.candidates.all().delete()
    system.failures.all().delete()
    System.objects.filter(id=system.id).update(provenance={})
    return Run.objects.create(system=system, **inputs)


def progress(study: Study) -> Progress:
    chunks = chunks_of(study)
    active = chunks.filter(state__in=Job.OPEN).exists()
    failed = chunks.filter(state=Job.State.FAILED).values_list("run__system__name", "error")
    systems = study.systems.filter(options__isnull=False)
    done = Candidate.objects.filter(system__in=systems, rank=1).count()
    done += Failure.objects.filter(system__in=systems).count()
    return Progress(done, study.items.count() * systems.count(), active, dict(failed))
