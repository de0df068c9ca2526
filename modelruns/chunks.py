"""What a worker does with one chunk."""

from collections import Counter
from importlib.metadata import version
from itertools import batched

from modelruns.memory import model_for
from modelruns.models import Chunk, Run, ScoreChunk
from modelruns.scoring import take_over_if_whole, to_score
from modelruns.storing import Result, provenance_so_far, store
from survey.models import Score, Scorer
from survey.studies import BATCH, editing, locked
from tropelab.errors import Message, UserError, listing
from tropelab.systems.base import Model
from tropelab.systems.options import parse_options

RELEASE = version("tropelab")


def interpret_chunk(chunk: Chunk) -> None:
    run = Run.objects.select_related("system__study").filter(id=chunk.run_id).first()
    if run is None:  # The study changed while this chunk waited.
        return
    system, inputs = run.system, {"version": run.version, "file_hashes": run.file_hashes}
    model = _model(system.options or {}, inputs, provenance_so_far(run))
    wanted, near = set(chunk.item_ids), chunk.near(system.study_id)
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
            provenance = _provenance(provenance_so_far(run), model, inputs)
            store(run, [r for r in results if r.item_id in remaining], provenance)


def score_chunk(chunk: ScoreChunk) -> None:
    if not (scorer := Scorer.objects.filter(id=chunk.scorer_id).first()):
        return
    model, wanted = _model(scorer.options, scorer.inputs, scorer.provenance), set(chunk.item_ids)
    near = to_score(chunk.near(scorer.study_id), scorer.columns())
    pairs = {each.key: (each.item, each.text) for each in near if each.item_id in wanted}
    for keys in batched(list(pairs), BATCH):
        for score in scorer.scores.filter(key__in=keys):
            del pairs[score.key]
    scores = [
        Score(scorer=scorer, key=key, value=score.value, problem=score.problem)
        for key, score in zip(pairs, model.score(list(pairs.values())), strict=True)
    ]
    with locked(scorer.study_id):
        if chunk.finish():
            scorer.refresh_from_db()
            scorer.provenance = _provenance(scorer.provenance, model, scorer.inputs)
            scorer.save(update_fields=["provenance"])
            Score.objects.bulk_create(scores, BATCH, ignore_conflicts=True)
            take_over_if_whole(scorer)


def _model(stored: dict, inputs: dict, earlier: dict) -> Model:
    options = parse_options(stored)
    if inputs["version"] != options.version:
        raise UserError(
            f"the run needs version {inputs['version']} of {options.model}, and a worker has "
            f"version {options.version}; give all machines the same release of Tropelab"
        )
    model = model_for(options, inputs["file_hashes"], earlier)
    model.counts.clear()
    return model


def _provenance(earlier: dict, model: Model, inputs: dict) -> dict:
    """The first chunk's provenance stands, and every other chunk must have the same."""
    ours = {"model": model.options.model, **model.provenance, **inputs}
    if earlier and (others := [key for key in ours if earlier.get(key) != ours[key]]):
        problem = f"the workers differ in {listing(others)}; give them the same files and"
        terminal = f"{problem} generate again, or start over with --afresh"
        raise UserError(Message(terminal, f"{problem} try again"))
    seen = {"devices": model.device, "releases": RELEASE}
    ours |= {key: sorted({*earlier.get(key, ()), value}) for key, value in seen.items()}
    if counts := Counter(earlier.get("counts", {})) + model.counts:
        ours["counts"] = dict(counts)
    return earlier | ours
