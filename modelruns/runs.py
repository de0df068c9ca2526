"""Starts and cancels a study's runs, and reports on them."""

from collections import Counter
from dataclasses import dataclass
from itertools import batched

from django.db.models import QuerySet, Sum
from tqdm import tqdm

from modelruns.assets import inputs_of
from modelruns.models import Chunk, Run
from modelruns.storing import replace_if_whole
from survey.design.drafts import is_outdated, is_superseded
from survey.models import Candidate, Failure, Study, System
from survey.studies import BATCH, editing
from tropelab.errors import Message
from tropelab.site.jobs.foreground import see_through
from tropelab.site.jobs.models import Job
from tropelab.systems.assistants.base import left_out
from tropelab.systems.base import Options
from tropelab.systems.options import parse_options

# A run has about this many chunks, so that small and large ones both spread over workers.
CHUNKS = 40
LARGEST_CHUNK = 900


@dataclass(frozen=True)
class Progress:
    done: int  # Counted in pairs of an item and a system.
    total: int
    active: bool
    errors: dict[str, Message]  # Why a run failed, by system.


def chunks_of(study: Study) -> QuerySet[Chunk]:
    return Chunk.objects.filter(run__system__study=study)


def start_runs(study: Study, chunk_size: int | None = None, afresh: bool = False) -> list[Chunk]:
    """Adds chunks for whatever is neither stored nor under way."""
    systems = study.systems.filter(options__isnull=False)
    # Hashing gigabytes takes a while, so it comes before the lock.
    inputs = {system.id: inputs_of(system.options or {}) for system in systems}
    chunks = []
    with editing(study.id):
        item_ids = list(study.items.order_by("id").values_list("id", flat=True))
        chunks_of(study).exclude(state__in=Job.OPEN).delete()
        for system in study.systems.filter(id__in=inputs):
            run = _current_run(system, inputs[system.id], afresh)
            replace_if_whole(run)  # The items that it lacked may have been removed.
            covered = _stored(run) | {id for chunk in run.chunks.all() for id in chunk.item_ids}
            ids = [id for id in item_ids if id not in covered]
            parts = chunked(ids, parse_options(system.options or {}), chunk_size)
            chunks += [Chunk(run=run, item_ids=part, size=len(part)) for part in parts]
        return Chunk.objects.bulk_create(chunks, BATCH)


def chunked(ids: list[int], options: Options, size: int | None = None) -> list[list[int]]:
    size = min(size or max(len(ids) // CHUNKS, options.smallest_chunk), LARGEST_CHUNK)
    return list(map(list, batched(ids, size)))


def wait_for(chunks: QuerySet, label: str) -> None:
    def size(**conditions: str) -> int:
        return chunks.filter(**conditions).aggregate(size=Sum("size", default=0))["size"]

    with tqdm(desc=label, total=size(), disable=None) as bar:
        for _ in see_through(chunks):
            bar.update(size(state=Job.State.DONE) - bar.n)


def _current_run(system: System, inputs: dict[str, object], afresh: bool) -> Run:
    if not afresh and (run := Run.objects.filter(system=system, **inputs).first()):
        return run
    Run.objects.filter(system=system).delete()
    is_current = inputs.items() <= system.provenance.items() and not is_outdated(system)
    replaces = bool(system.provenance) and (afresh or not is_current)
    return Run.objects.create(system=system, replaces=replaces, **inputs)


def _stored(run: Run) -> set[int]:
    """The items that the run need not do."""
    if run.replaces:
        return set(run.replacements.values_list("item", flat=True))
    return {
        *run.system.candidates.values_list("item", flat=True),
        *run.system.failures.values_list("item", flat=True),
    }


def cancel_runs(study: Study) -> int:
    """What is stored stays, and generating again resumes from there."""
    return chunks_of(study).filter(state__in=Job.OPEN).update(state=Job.State.CANCELLED)


def progress(study: Study) -> Progress:
    """Of the work that was left when the runs were last started."""
    groups = chunks_of(study).values_list("state", "run__system__name", "error")
    sizes: Counter[str] = Counter()
    errors = {}
    for state, system, error, size in groups.annotate(Sum("size")):
        sizes[state] += size
        if state == Job.State.FAILED:
            errors[system] = Message.restored(error)
    return Progress(sizes[Job.State.DONE], sizes.total(), any(sizes[s] for s in Job.OPEN), errors)


def awaiting_replacement(study: Study) -> list[System]:
    """The systems whose stored candidates are earlier ones."""
    replacing = set(study.systems.filter(run__replaces=True))
    systems = study.systems.all()
    return [
        each for each in systems if each in replacing or is_outdated(each) or is_superseded(each)
    ]


def remarks(study: Study) -> list[str]:
    """What a worker found, for a researcher who does not see its log."""
    found = set()
    for system in study.systems.all():
        found.add(system.provenance.get("vectors_warning"))
        if flawed := left_out(system.provenance.get("counts", {})):
            found.add(f"{system}: {flawed}")
    return sorted(filter(None, found))


def needs_generating(study: Study) -> bool:
    systems = study.systems.filter(options__isnull=False)
    done = Candidate.objects.filter(system__in=systems, rank=1).count()
    done += Failure.objects.filter(system__in=systems).count()
    return done < study.items.count() * systems.count() or bool(awaiting_replacement(study))
