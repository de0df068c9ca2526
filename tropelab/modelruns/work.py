"""What a worker does with one chunk."""

from functools import lru_cache

from tropelab.errors import UserError
from tropelab.modelruns.assets import code_version, locate
from tropelab.modelruns.interpreters.base import Model
from tropelab.modelruns.interpreters.device import device_name
from tropelab.modelruns.interpreters.interpret import Reading, interpret, load_model
from tropelab.modelruns.interpreters.options import ASSETS, Options, parse_options
from tropelab.modelruns.models import Chunk, Run
from tropelab.survey.models import Candidate, Failure, Item, System
from tropelab.survey.studies import editing
from tropelab.tables.items import ItemRow


def interpret_chunk(chunk: Chunk) -> None:
    run = Run.objects.select_related("system__study").filter(id=chunk.run_id).first()
    if run is None:  # The study changed while this chunk waited.
        return
    model = _model(run)
    items = list(Item.objects.filter(id__in=chunk.item_ids))
    rows = [ItemRow(item.text, item.target, item.source) for item in items]
    readings = interpret(model, rows, run.system.study.design.candidates_per_system)
    by_item = {item.id: reading for item, reading in zip(items, readings, strict=True)}
    with editing(run.system.study_id):
        if chunk.finish():
            _store(run, model, by_item)


def _model(run: Run) -> Model:
    if run.code_version != code_version():
        raise UserError(f"the run needs Tropelab {run.code_version}; a worker has {code_version()}")
    options = dict(run.system.options or {})
    for key in ASSETS:
        if options.get(key):
            options[key] = locate(key, options[key], run.file_hashes.get(key))
    return _loaded(parse_options(options), tuple(run.file_hashes.values()))


@lru_cache(maxsize=4)
def _loaded(options: Options, hashes: tuple[str, ...]) -> Model:
    """`hashes` only keys the cache, so that a changed file is loaded again."""
    return load_model(options)


def _store(run: Run, model: Model, readings: dict[int, Reading]) -> None:
    system = System.objects.get(id=run.system_id)
    devices = sorted({*system.provenance.get("devices", ()), device_name()})
    system.provenance = {
        "model": model.options.model,
        **model.provenance,
        "code_version": run.code_version,
        "devices": devices,
    }
    system.save()
    candidates, failures = [], []
    for item_id in Item.objects.filter(id__in=readings).values_list("id", flat=True):
        reading, owners = readings[item_id], {"item_id": item_id, "system": system}
        if reading.problem:
            failures.append(Failure(reason=reading.problem, **owners))
        for rank, best in enumerate(reading.candidates, 1):
            candidates.append(Candidate(rank=rank, text=best.word, score=best.score, **owners))
    Candidate.objects.bulk_create(candidates)
    Failure.objects.bulk_create(failures)
