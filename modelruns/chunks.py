"""What a worker does with one chunk."""

from importlib.metadata import version

from modelruns.memory import model_for
from modelruns.models import Chunk, Run
from modelruns.storing import Result, provenance_so_far, store
from survey.models import Item
from survey.studies import editing
from tropelab.errors import Message, UserError, listing
from tropelab.systems.base import Model
from tropelab.systems.options import parse_options

RELEASE = version("tropelab")


def interpret_chunk(chunk: Chunk) -> None:
    run = Run.objects.select_related("system__study").filter(id=chunk.run_id).first()
    if run is None:  # The study changed while this chunk waited.
        return
    system = run.system
    options = parse_options(system.options or {})
    if run.version != options.version:
        raise UserError(
            f"the run needs version {run.version} of {options.model}, and a worker has version "
            f"{options.version}; give all machines the same release of Tropelab"
        )
    model = model_for(options, run.file_hashes, provenance_so_far(run))
    # A range is far quicker to ask for than a list of hundreds of IDs.
    wanted = set(chunk.item_ids)
    near = Item.objects.filter(
        study=system.study_id, id__range=(min(wanted), max(wanted))
    ).order_by()
    rows = {item.id: item.row for item in near if item.id in wanted}
    found = model.propose(list(rows.values()), system.study.design.candidates_per_system)
    results = [
        Result(id, [(best.word, best.score) for best in reading.candidates], reading.problem)
        for id, reading in zip(rows, found, strict=True)
    ]
    with editing(system.study_id):
        if chunk.finish():
            run = Run.objects.select_related("system").get(id=run.id)  # As other chunks left it.
            remaining = set(near.values_list("id", flat=True))
            store(run, [r for r in results if r.item_id in remaining], _provenance(run, model))


def _provenance(run: Run, model: Model) -> dict:
    """The first chunk's provenance stands, and every other chunk must have the same."""
    earlier = provenance_so_far(run)
    ours = {"model": model.options.model, **model.provenance}
    ours |= {"version": run.version, "file_hashes": run.file_hashes}
    if earlier and (others := [key for key in ours if earlier.get(key) != ours[key]]):
        problem = f"the workers differ in {listing(others)}; give them the same files and"
        terminal = f"{problem} generate again, or start over with --afresh"
        raise UserError(Message(terminal, f"{problem} try again"))
    seen = {"devices": model.device, "releases": RELEASE}
    return earlier | ours | {key: sorted({*earlier.get(key, ()), v}) for key, v in seen.items()}
