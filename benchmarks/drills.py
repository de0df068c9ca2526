"""200 simulated participants answer a study of every kind while things break.

It needs PostgreSQL's programs and Redis.
Every server here is the drill's own, in a temporary folder and on a free loopback port.
"""

import asyncio
import csv
import io
import os
import random
import re
import resource
import shutil
import signal
import subprocess
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from benchmarks.browser import Browser
from benchmarks.common import TROPELAB, process, run_parts, scratch
from benchmarks.services import background, free_port, wait_for_port
from benchmarks.studies import criterion, write_study

PEOPLE, KILLS, MOST_TRIES = 200, 20, 400
FOLDER = scratch()
DISK_FULL = """
CREATE OR REPLACE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE 'No space left on device' USING ERRCODE = 'disk_full'; END $$;
CREATE CONSTRAINT TRIGGER disk_full AFTER INSERT ON survey_answer
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION disk_full()
"""


KINDS = ("slider", "scale", "pair", "ranking", "best_worst", "text")
MIXED = "".join(criterion(kind, kind, "points = 7" if kind == "scale" else "") for kind in KINDS)


def answers_for(words):
    """A form for a page of MIXED with these two candidates, and what its exports must hold."""
    values = [
        random.randrange(101),
        random.randint(1, 7),
        random.randrange(101),
        random.randint(1, 7),
    ]
    form = {f"r{number}": value for number, value in enumerate(values, 1)}
    given = [(KINDS[n % 2], words[n // 2], str(value)) for n, value in enumerate(values)]
    for name, kind in zip(("r5", "r6", "r7"), KINDS[2:5], strict=True):
        best = random.randint(1, 2)
        form |= {name: best, f"{name}-1": 3 - best}
        given.append((kind, words[best - 1], ""))
    form["r8"] = f"typed {random.random()}"
    return form, [*given, ("text", "", form["r8"])]


def exported(env):
    """Each participant's answers, as `answers_for` gives them."""
    stored = defaultdict(list)
    for flags in ([], ["--choices"], ["--texts"]):
        table = process([*TROPELAB, "export", "crowd", *flags], env=env)[2]
        for row in csv.DictReader(io.StringIO(table)):
            about, value = row.get("candidate", ""), row.get("rating") or row.get("text", "")
            if "choice" in row:
                about = row[
                    "first_candidate" if row["choice"] == row["first"] else "second_candidate"
                ]
            stored[row["participant"]].append((row["criterion"], about, value))
    return list(stored.values())


class Crowd:
    """People who retry a page until it is acknowledged, and remember what they gave."""

    def __init__(self, port):
        self.port, self.given, self.codes, self.retries = port, {}, {}, 0
        self.pace = 1

    async def ask(self, browser, *request):
        for _ in range(MOST_TRIES):
            try:
                response = await asyncio.wait_for(browser.request(*request), 45)
                if response.status == 200:
                    return response
                assert response.status >= 500, response
            except OSError, asyncio.IncompleteReadError, TimeoutError:
                browser.close()
            self.retries += 1
            await asyncio.sleep(random.uniform(0.3, 1.5))
        raise AssertionError("a participant could not go on")

    async def person(self, number):
        browser, link = Browser(self.port), "/s/crowd/"
        await asyncio.sleep(random.uniform(0, 10))
        page = await self.ask(browser, link, {"consent": "yes", "nonce": f"{number:032x}"})
        for step in range(13):
            assert f'name="step" value="{step}"'.encode() in page.body, "a page was skipped"
            await asyncio.sleep(random.uniform(0, 12) * self.pace)
            words = re.findall(r"</bdi> <span>(.*?)</span></h2>", page.body.decode())
            form, given = answers_for(words) if words else ({}, [])
            page = await self.ask(browser, page.path, {"step": step, **form}, True)
            self.given.setdefault(number, []).extend(given)
        self.codes[number] = re.search(rb'id="code"[^>]*>(\w+)', page.body)[1].decode()
        browser.close()


class Server:
    def __init__(self, env, stack):
        self.env, self.stack, self.port = env, stack, free_port()
        self.log = stack.enter_context((FOLDER / "serve.log").open("a"))
        self.start()

    def start(self):
        command = [*TROPELAB, "serve", "--port", self.port, "--no-worker"]
        self.child = self.stack.enter_context(background(command, env=self.env, stderr=self.log))
        wait_for_port(self.port)

    def kill_and_start(self):
        os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        self.start()

    @contextmanager
    def unable_to_write(self):
        """With a file size limit of one byte, every write fails as it does on a full disk."""
        listed = subprocess.check_output(["ps", "-o", "pid=", "-g", str(self.child.pid)])
        for limit in (1, resource.RLIM_INFINITY):
            for pid in map(int, listed.split()):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            if limit == 1:
                yield


class Postgres:
    def __init__(self, stack):
        self.folder, self.port = FOLDER / "postgres", free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.folder.mkdir()
        if self.user:
            FOLDER.chmod(0o711)
            shutil.chown(self.folder, self.user)
        self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8")
        self.control("start")
        stack.callback(self.control, "stop")

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )

    def control(self, action):
        """An immediate stop is a crash: the next start has to replay the log."""
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.run("pg_ctl", action, "-m", "immediate", "-o", options, "-l", self.folder / "log")

    @contextmanager
    def unable_to_write(self):
        """Commits fail with PostgreSQL's own error for a full disk."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(DISK_FULL)
            yield
            connection.execute("DROP TRIGGER disk_full ON survey_answer")


async def havoc(crowd, server, database, redis):
    async def step(name, action, seconds=1.5):
        before = crowd.retries
        await asyncio.to_thread(action)
        await asyncio.sleep(seconds)
        return name, crowd.retries - before

    await asyncio.sleep(3)
    faults = [await step("Redis stopped", redis.kill)]
    if database:
        faults.append(await step("PostgreSQL crashed", lambda: database.control("restart"), 4))
    with ExitStack() as stack:
        full = (database or server).unable_to_write()
        faults.append(await step("disk full", lambda: stack.enter_context(full), 4))
    for _ in range(KILLS):
        faults.append(await step("server killed", server.kill_and_start, random.uniform(0.8, 1.6)))
    assert len(crowd.codes) < PEOPLE, "everybody finished before the faults did"
    crowd.pace = 0.05
    totals = Counter()
    for name, retries in faults:
        totals[name] += retries
    print("  retries during each fault:", dict(totals))


def drill(on_postgres):
    with ExitStack() as stack:
        database, redis_port = Postgres(stack) if on_postgres else None, free_port()
        broker = ["redis-server", "--bind", "127.0.0.1", "--port", redis_port, "--save", ""]
        redis = stack.enter_context(background(broker))
        env = os.environ | {"REDIS_URL": f"redis://127.0.0.1:{redis_port}"}
        env |= {"DATABASE_URL": database.url} if database else {}
        study = write_study(FOLDER, participants=PEOPLE, systems=4, ranks=1, tables=MIXED)
        process([*TROPELAB, "load_study", study], env=env)
        process([*TROPELAB, "launch", "crowd"], env=env)
        server = Server(env, stack)
        crowd = Crowd(server.port)

        async def together():
            people = (crowd.person(number) for number in range(PEOPLE))
            await asyncio.wait_for(
                asyncio.gather(havoc(crowd, server, database, redis), *people), 900
            )

        asyncio.run(together())
        stored = exported(env)
        assert sorted(map(sorted, stored)) == sorted(map(sorted, crowd.given.values())), (
            "they differ"
        )
        paid = process([*TROPELAB, "payments", "crowd"], env=env)[2].split()
        assert sorted(paid) == sorted(crowd.codes.values()), "codes differ"
        assert not re.search(r"/v/\w{8}", (FOLDER / "serve.log").read_text()), "a link was logged"
        print(f"  {len(paid)} finished; {sum(map(len, stored)):,} answers, each exactly once")


def postgresql():
    drill(on_postgres=True)


def sqlite():
    drill(on_postgres=False)


if __name__ == "__main__":
    run_parts(__doc__, [postgresql, sqlite])
