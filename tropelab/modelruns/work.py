"""What a worker does with one chunk."""

from tropelab.errors import UserError, listing
from tropelab.modelruns.assets import code_version
from tropelab.modelruns.interpreters.base import Model
from tropelab.modelruns.interpreters.device import device_name
from tropelab.modelruns.interpreters.interpret import Reading, interpret
from tropelab.modelruns.loaded import model_for
from tropelab.modelruns.models import Chunk, Run
from tropelab.sql import insert
from tropelab.survey.models import Candidate, Failure, Item, System
from tropelab.survey.studies import editing
from tropelab.tables.items import ItemRow


def interpret_chunk(chunk: Chunk) -> None:
    run = Run.objects.select_related("system__study").filter(id=chunk.run_id).first()
    if run is None:  # The study changed while this chunk waited.
        return
    if run.code_version != code_version():
        raise UserError(f"the run needs Tropelab {run.code_version}; a worker has {code_version()}")
    system = run.system
    model = model_for(system.options or {}, run.file_hashes, system.provenance)
    # A range is far quicker to ask for than a list of hundreds of IDs.
    wanted = set(chunk.item_ids)
    near = Item.objects.filter(
        study=system.study_id, id__range=(min(wanted), max(wanted))
    ).order_by()
    fields = near.values_list("id", "text", "target", "source")
    rows = {id: ItemRow(*row) for id, *row in fields if id in wanted}
    found = interpret(model, list(rows.values()), system.study.design.candidates_per_system)
    readings = dict(zip(rows, found, strict=True))
    with editing(system.study_id):
        if chunk.finish():
            _record(run, model)
            remaining = readings.keys() & near.values_list("id", flat=True)
            _store(system, {id: readings[id] for id in remaining})


def _record(run: Run, model: Model) -> None:
    """The first chunk's provenance stands, and every other chunk must have the same."""
    system = System.objects.get(id=run.system_id)
    ours = {"model": model.options.model, **model.provenance}
    ours |= {"code_version": run.code_version, "file_hashes": run.file_hashes}
    if system.provenance and (others := [k for k in ours if system.provenance.get(k) != ours[k]]):
        raise UserError(
            f"the workers differ in {listing(others)}; give them the same files and generate "
            "again, or start over with --afresh"
        )
    ours["devices"] = sorted({*system.provenance.get("devices", ()), device_name()})
    if ours != system.provenance:
        System.objects.filter(id=system.id).update(provenance=ours)


def _store(system: System, readings: dict[int, Reading]) -> None:
    candidates = [
        (item, system.id, rank, best.word, best.score)
        for item, reading in readings.items()
        for rank, best in enumerate(reading.candidates, 1)
    ]
    failures = [(item, system.id, r.problem) for item, r in readings.items() if r.problem]
    insert(Candidate, ["item_id", "system_id", "rank", "text", "score"], candidates)
    insert(Failure, ["item_id", "system_id", "reason"], failures)
