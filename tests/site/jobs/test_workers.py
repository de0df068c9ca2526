"""Real workers and a real broker, with things going wrong."""

import base64
import json
import os
import shutil
import signal
import subprocess
import time
from datetime import timedelta

import pytest
import redis
from django.conf import settings
from django.db.models.functions import Now

from modelruns.models import Chunk
from modelruns.runs import start_runs
from survey.models import Candidate, Study
from tests.settings import TEST_REDIS_URL
from tests.support.helpers import ROOT, command, exported, run, unavailable
from tests.support.network import free_port, listening, wait_until
from tropelab import api, home
from tropelab.site.jobs.dispatch import send, workers_on
from tropelab.site.jobs.models import Job, Worker

pytestmark = pytest.mark.django_db(transaction=True)
needs_redis = pytest.mark.skipif(not TEST_REDIS_URL, reason="REDIS_URL is not set")

ITEMS = 1500
SLOW = "sigma1 = 1.0\nsigma2 = 0.1"


class Broker:
    """A Redis of the test's own, which keeps nothing on disk and so may lose everything."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(
            ["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_until(lambda: listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def broker(tmp_path):
    if not shutil.which("redis-server"):
        unavailable("redis-server is not installed")
    broker = Broker(tmp_path)
    broker.start()
    yield broker
    broker.kill()


@pytest.fixture
def worker(start, broker, tmp_path):
    """Starts a worker that has a data folder of its own, if the database is not a file there."""

    def worker(*arguments, **env):
        if "DATABASE_URL" in os.environ:
            env["TROPELAB_HOME"] = tmp_path / f"worker-{time.monotonic_ns()}"
        arguments = arguments or ("--queue", "models")
        process = start("worker", "--threads", 1, *arguments, REDIS_URL=broker.url, **env)
        wait_until(lambda: "is ready" in process.log.read_text())
        return process

    return worker


@pytest.fixture
def draft(model_study):
    command("load_study", model_study(ITEMS, SLOW))


def count(state):
    return Chunk.objects.filter(state=state).count()


def assert_stored_once(toy):
    """Every item has exactly the candidates that one plain call of the model gives."""
    items = list(Study.objects.get().items.values_list("text", flat=True))
    expected = {
        (reading.item, system, str(rank), best.word)
        for system, model in (
            ("pragmatic", api.load_model("l1", sigma1=1, sigma2=0.1, **toy)),
            ("cosine", api.load_model("baseline", **toy)),
        )
        for reading in api.interpret(model, items, top=2)
        for rank, best in enumerate(reading.candidates, 1)
    }
    rows = exported("trial", "--candidates")
    assert len(rows) == len(items) * 4
    assert {(r["item"], r["system"], r["rank"], r["candidate"]) for r in rows} == expected


@needs_redis
def test_a_killed_workers_chunk_is_recovered_within_a_minute(draft, broker, worker, start, toy):
    first = worker()
    generate = start("generate", "trial", "--chunk-size", 750, REDIS_URL=broker.url)
    wait_until(lambda: count(Job.State.DONE) == 1 and count(Job.State.RUNNING) == 1)
    os.killpg(first.pid, signal.SIGKILL)
    killed = time.monotonic()
    worker()
    assert generate.wait(60) == 0
    assert time.monotonic() - killed < 60
    assert max(Chunk.objects.values_list("attempts", flat=True)) == 2
    assert_stored_once(toy)


@needs_redis
def test_a_task_that_is_delivered_twice_has_one_effect(draft, broker, worker, start, toy):
    generate = start("generate", "trial", "--chunk-size", 100, REDIS_URL=broker.url)
    wait_until(lambda: broker.client.llen("models") == 30)
    assert "No worker is on the models queue" in wait_until(generate.log.read_text)
    messages = broker.client.lrange("models", 0, -1)
    for message in map(json.loads, messages):
        assert message["content-type"] == "application/json"
        arguments, keywords, _ = json.loads(base64.b64decode(message["body"]))
        assert ([type(argument) for argument in arguments], keywords) == ([int], {})
    broker.client.delete("models")
    broker.client.rpush("models", *(message for message in messages for _ in range(2)))
    workers = [worker(), worker()]
    assert generate.wait(60) == 0
    assert set(Chunk.objects.values_list("attempts", flat=True)) == {1}
    assert_stored_once(toy)
    assert all(each.log.read_text().count("Loaded the model l1") <= 1 for each in workers)


@needs_redis
def test_a_task_that_outlasts_the_visibility_timeout_has_one_effect(
    draft, broker, worker, start, toy
):
    options = ("--queue", "models", "--settings", "tests.site.jobs.short_visibility")
    slow = worker(*options, PYTHONPATH=ROOT)
    generate = start("generate", "trial", "--chunk-size", 750, REDIS_URL=broker.url)
    wait_until(lambda: count(Job.State.RUNNING) == 1)
    os.kill(slow.pid, signal.SIGSTOP)  # It holds its message, unacknowledged.
    (held,) = broker.client.hkeys("unacked")
    time.sleep(2)
    broker.client.delete("unacked_mutex")  # Or kombu would look again only in five minutes.
    worker(*options, PYTHONPATH=ROOT)
    wait_until(lambda: not broker.client.hexists("unacked", held))  # Redis delivered it again.
    assert generate.wait(90) == 0
    stored = set(Candidate.objects.values_list("id", flat=True))

    os.kill(slow.pid, signal.SIGCONT)  # It completes a chunk that is long done.
    wait_until(lambda: "Loaded the model" in slow.log.read_text())
    slow.terminate()
    slow.wait(30)
    assert set(Candidate.objects.values_list("id", flat=True)) == stored
    assert_stored_once(toy)


@needs_redis
def test_a_broker_restart_that_loses_the_queue_loses_no_work(draft, broker, worker, start, toy):
    worker()
    generate = start("generate", "trial", "--chunk-size", 100, REDIS_URL=broker.url)
    wait_until(lambda: count(Job.State.DONE) >= 1)
    broker.kill()
    assert count(Job.State.WAITING) > 10
    # Or a sweep might fill the new queue before it is seen to be empty.
    Chunk.objects.filter(state=Job.State.WAITING).update(due_at=Now() + timedelta(seconds=5))
    broker.start()
    assert broker.client.llen("models") == 0
    assert generate.wait(90) == 0
    assert_stored_once(toy)


@needs_redis
def test_a_cancelled_run_resumes_where_it_stopped(draft, broker, worker, start, toy):
    worker()
    generate = start("generate", "trial", "--chunk-size", 100, REDIS_URL=broker.url)
    wait_until(lambda: count(Job.State.DONE) >= 1)
    command("generate", "trial", "--cancel")
    assert generate.wait(30) == 1
    kept = set(Candidate.objects.values_list("id", flat=True))
    assert 0 < len(kept) < ITEMS * 4
    assert run("generate", "trial", REDIS_URL=broker.url).returncode == 0
    assert kept < set(Candidate.objects.values_list("id", flat=True))
    assert_stored_once(toy)


@needs_redis
def test_a_worker_takes_files_from_its_asset_folder_and_checks_them(
    study_file, broker, worker, toy, tmp_path
):
    (assets := tmp_path / "assets").mkdir()
    for path in toy.values():
        shutil.copy(path, tmp_path)
    table = '[systems.own]\nmodel = "baseline"\nvectors = "toy.txt"\nlexicon = "toy.csv"'
    command("load_study", study_file(table, ["a1 n1"], systems=()))

    def outcome():
        """The study's files are gone before the worker looks, as if it were on another machine."""
        shutil.copy(toy["vectors"], tmp_path)
        start_runs(Study.objects.get())
        (tmp_path / "toy.txt").unlink()
        process = worker(TROPELAB_ASSETS=assets)
        chunk = wait_until(Chunk.objects.exclude(state__in=Job.OPEN).first)
        process.kill()
        return chunk.error or chunk.state

    assert 'the worker has no "toy.txt"' in outcome()
    (assets / "toy.txt").write_text("a1 1 2\nn1 3 4")
    assert "its hash differs" in outcome()
    shutil.copy(toy["vectors"], assets)
    assert outcome() == "done"


@needs_redis
def test_an_analysis_does_not_wait_behind_models(draft, open_study, broker, worker, tmp_path):
    open_study(slug="rated")
    command("simulate", "rated")
    start_runs(Study.objects.get(slug="trial"))
    worker("--queue", "analyses")
    result = run(
        "analyze", "rated-simulated", "--on-worker", "--out", tmp_path, REDIS_URL=broker.url
    )
    assert "SIMULATED" in result.stdout
    assert "SIMULATED" in (tmp_path / "report.html").read_text()
    assert count(Job.State.WAITING) == Chunk.objects.count() > 0


def test_without_redis_serve_brings_a_worker_that_ends_with_it(model_study, start, toy):
    assert not settings.REDIS_URL
    command("load_study", model_study(20, SLOW))
    serve = start("serve", "--port", free_port(), "--workers", 1)
    wait_until(lambda: workers_on("models") and workers_on("analyses"))
    send(start_runs(Study.objects.get()))
    wait_until(lambda: count(Job.State.DONE) == Chunk.objects.count())
    assert_stored_once(toy)
    serve.terminate()
    serve.wait(20)
    group = ["ps", "-o", "stat=", "-g", str(serve.pid)]
    wait_until(lambda: not subprocess.run(group, capture_output=True).stdout.strip(b"Z\n "))


def test_without_redis_a_worker_needs_no_file_and_stops_when_told(model_study, start, toy):
    (home.folder("queue", "messages") / "1_x.models.msg").touch()  # As 0.1.0 may leave them.
    (home.folder("queue", "control") / "models.exchange").touch()
    command("load_study", model_study(20, SLOW))
    start_runs(Study.objects.get())
    process = start("worker", "--queue", "models", "--threads", 1)
    wait_until(lambda: count(Job.State.DONE) == Chunk.objects.count())
    assert_stored_once(toy)
    process.terminate()
    assert (process.wait(20), workers_on("models")) == (0, 0)


@needs_redis
def test_a_worker_that_a_damaged_message_ends_does_not_report_success(broker, worker):
    process = worker("--queue", "analyses")
    broker.client.rpush("analyses", b"")
    assert process.wait(30) == 1


def test_a_worker_leaves_the_models_to_one_with_a_gpu_while_that_is_alive(start):
    def others():
        return workers_on("models", has_gpu=False)

    start("worker", "--queue", "models", "--yield-to-gpu")
    wait_until(others)
    Worker.objects.create(name="gpu", queue="models", has_gpu=True, seen_at=Now() + timedelta(1))
    wait_until(lambda: not others())
    Worker.objects.filter(has_gpu=True).delete()
    wait_until(others)
