from datetime import timedelta

import pytest
import torch
from django.utils import timezone

from modelruns import chunks, memory
from modelruns.models import Chunk, Run
from modelruns.runs import progress, start_runs
from modelruns.tasks import run_chunk
from survey.models import Candidate, Study, System
from tests.support.helpers import command, exported
from tropelab import api
from tropelab.errors import UserError
from tropelab.site.jobs import foreground
from tropelab.site.jobs.dispatch import reclaim
from tropelab.site.jobs.models import Job
from tropelab.systems.backends.device import in_batches
from tropelab.systems.metaphor.ranker import Ranker

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(model_study):
    command("load_study", model_study(20))
    return Study.objects.get()


def test_the_chunk_size_changes_no_candidate(study):
    tables = []
    for size in (1, 7, 500):
        command("generate", "trial", "--afresh", "--chunk-size", size)
        tables.append([(r["item"], r["candidate"]) for r in exported("trial", "--candidates")])
    assert tables[0] == tables[1] == tables[2]


def test_a_run_records_what_it_was_made_from(study):
    command("generate", "trial")
    recorded = System.objects.get(name="pragmatic").provenance
    assert (recorded["model"], recorded["sigma1"], recorded["vectors"]) == ("l1", 0.1, "toy.txt")
    assert len(recorded["vectors_revision"]) == len(recorded["lexicon_hash"]) == 64
    assert (recorded["version"], recorded["releases"]) == (2, [chunks.RELEASE])
    assert len(recorded["devices"]) == 1


def test_two_workers_that_both_compute_a_chunk_store_it_once(study):
    chunk = start_runs(study)[0]
    chunks.interpret_chunk(chunk)
    chunks.interpret_chunk(chunk)
    assert Candidate.objects.count() == chunk.size * 2


def test_starting_twice_queues_each_item_once(study):
    start_runs(study)
    assert start_runs(study) == []
    assert progress(study).total == 40


def test_a_chunk_of_a_run_that_was_replaced_stores_nothing(study, model_study, monkeypatch):
    chunk, interpret = start_runs(study)[0], Ranker.propose

    def while_the_study_changes(*arguments):
        command("load_study", model_study(20, "sigma1 = 2"))
        return interpret(*arguments)

    monkeypatch.setattr(Ranker, "propose", while_the_study_changes)
    run_chunk(chunk.id)
    assert not Candidate.objects.exists()


def test_a_chunk_that_kills_its_workers_fails_the_run(study):
    chunk = start_runs(study)[0]
    for attempts, state in ((2, Job.State.WAITING), (3, Job.State.FAILED)):
        lapsed = timezone.now() - timedelta(seconds=5)
        Chunk.objects.filter(id=chunk.id).update(state="running", attempts=attempts, due_at=lapsed)
        reclaim(Chunk)
        assert Chunk.objects.get(id=chunk.id).state == state
    assert "3 workers died" in progress(study).errors["pragmatic"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: Run.objects.update(version=7), "needs version 7 of"),
        (lambda: System.objects.update(provenance={"model": "x"}), "the workers differ in"),
    ],
)
def test_a_worker_that_would_give_other_answers_fails_the_run(study, change, message):
    chunk = start_runs(study)[0]
    change()
    run_chunk(chunk.id)
    assert message in progress(study).errors["pragmatic"]
    assert not Candidate.objects.exists()


def test_a_worker_with_another_revision_asks_the_hub_for_the_runs(small_model, monkeypatch):
    asked, model = [], api.load_model("baseline", vectors=small_model)
    monkeypatch.setattr(memory, "_load", lambda given: asked.append(given.vectors) or model)
    options = model.options
    memory.model_for(options, {}, model.provenance)
    memory.model_for(options, {}, {"vectors_revision": "abc123"})
    assert asked == [small_model, small_model, f"{small_model}@abc123"]


def test_a_bad_model_name_fails_its_run_and_the_other_system_goes_on(model_study, toy):
    command("load_study", model_study(20, '[systems.wrong]\nmodel = "lm"\nlm = "no such model"'))
    with pytest.raises(UserError, match='wrong: "no such model" is neither'):
        command("generate", "trial")
    assert Candidate.objects.count() == 80


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = (
        '"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M", "AutoTokenizer": ["own.T", null]'
    )
    (tmp_path / "config.json").write_text(f'{{"model_type": "own", "auto_map": {{{classes}}}}}')
    with pytest.raises(UserError, match="cannot load the model"):
        api.load_model("lm", lm=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_generate_gives_up_on_a_queue_without_a_worker(study, settings, monkeypatch, caplog):
    settings.REDIS_URL = "redis://unused"
    monkeypatch.setattr(foreground, "PATIENCE_SECONDS", 0)
    start_runs(study)
    with pytest.raises(UserError, match="stays queued"):
        list(foreground.see_through(Chunk.objects.all()))
    assert "No worker is on the models queue" in caplog.text


def out_of_cuda_memory():
    raise torch.OutOfMemoryError


@pytest.mark.parametrize(
    "exhaust", [out_of_cuda_memory, lambda: torch.empty(2**60, dtype=torch.uint8)]
)
def test_a_batch_shrinks_when_memory_runs_out(exhaust):
    def fitting(most):
        return lambda batch: exhaust() if len(batch) > most else list(batch)

    assert list(in_batches(fitting(3), range(7), 32)) == [[0, 1, 2], [3, 4, 5], [6]]
    with pytest.raises(UserError, match="too little memory"):
        list(in_batches(fitting(0), range(7), 32))
