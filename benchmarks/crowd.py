"""Whole participants over HTTP, beside the same study in oTree. OTREE names oTree's command."""

import asyncio
import math
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

from benchmarks.browser import Browser
from benchmarks.common import ROOT, TROPELAB, process, run_parts, scratch
from benchmarks.services import background, free_port, postgres, wait_for_port
from benchmarks.studies import THREE_CRITERIA, criterion, fill, write_study

FOLDER = scratch()
SUBMITS = 14
TIMES = defaultdict(list)


def sliders():
    return {f"r{place}": random.randrange(101) for place in range(1, 5)}


def scales():
    return {f"r{place}": random.randint(1, 6) for place in range(1, 4)}


async def checked(kind, request):
    start = time.perf_counter()
    response = await request
    TIMES[kind].append(time.perf_counter() - start)
    assert response.status == 200, (response.status, response.body[:300])
    return response


async def ours(browser, link, script=True, submits=SUBMITS, ratings=sliders):
    page = await checked("open", browser.request(link))
    nonce = re.search(rb'name="nonce" value="(\w+)"', page.body)[1]
    page = await checked("arrive", browser.request(link, {"consent": "yes", "nonce": nonce}))
    for step in range(submits - 1):
        form = {"step": step, "away": 0, "scripted": 0, **ratings()}
        page = await checked("submit", browser.request(page.path, form, in_place=script))
    assert submits < SUBMITS or b"completion code" in page.body


async def theirs(browser, link, ratings):
    page = await checked("open", browser.request(link))
    for _ in range(SUBMITS):
        page = await checked("submit", browser.request(page.path, ratings()))
    assert b"completion code" in page.body


def walk(port, link, participant, total, at_once, **options):
    """Participants a second. Any wrong answer stops the benchmark."""

    async def one(seats):
        async with seats:
            browser = Browser(port)
            await participant(browser, link, **options)
            browser.close()

    async def everyone():
        seats = asyncio.Semaphore(at_once)
        await asyncio.wait_for(asyncio.gather(*(one(seats) for _ in range(total))), 600)

    TIMES.clear()
    start = time.perf_counter()
    asyncio.run(everyone())
    return total / (time.perf_counter() - start)


@contextmanager
def tropelab(database=True, checkout=ROOT, **study):
    port = free_port()
    with postgres() if database else nullcontext() as url:
        env = os.environ | {"PYTHONPATH": str(checkout)}
        env |= {"DATABASE_URL": url} if url else {}
        process(
            [*TROPELAB, "load_study", write_study(FOLDER, participants=100_000, **study)], env=env
        )
        process([*TROPELAB, "launch", "crowd"], env=env)
        with background([*TROPELAB, "serve", "--port", port, "--no-worker"], env=env):
            wait_for_port(port)
            walk(port, "/s/crowd/", ours, 20, 10, submits=1 if study else SUBMITS)
            yield port, url, env


def analyse_tables(url):
    """As autovacuum does each minute. Without it, plans made for empty tables are kept."""
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("ANALYZE")


def otree(total, at_once, ratings=sliders):
    port = free_port()
    project = FOLDER / f"otree-{port}"
    shutil.copytree(Path(__file__).with_name("otree_study"), project)
    (project / "_static").mkdir()
    command = Path(os.environ.get("OTREE") or shutil.which("otree"))
    with postgres() as url:
        env = os.environ | {"DATABASE_URL": url, "OTREE_PRODUCTION": "1", "ASKED": ratings.__name__}
        env["PATH"] = f"{command.parent}{os.pathsep}{env['PATH']}"
        serve = [command, "prodserver", f"127.0.0.1:{port}"]
        with background(serve, env=env, cwd=project, stderr=subprocess.DEVNULL):
            wait_for_port(port)
            asked = {"session_config_name": "rating", "num_participants": total + 2}
            session = httpx.post(f"http://127.0.0.1:{port}/api/sessions", json=asked, timeout=300)
            link = urlsplit(session.json()["session_wide_url"]).path
            walk(port, link, theirs, 2, 2, ratings=ratings)
            analyse_tables(url)
            return walk(port, link, theirs, total, at_once, ratings=ratings)


def race(at_once, ratings, **study):
    """In five turns, since a machine's speed drifts."""
    turns = []
    with tropelab(**study) as (port, url, _), psycopg.connect(url, autocommit=True) as database:

        def rate(total, script=True):
            analyse_tables(url)
            return walk(port, "/s/crowd/", ours, total, at_once, ratings=ratings, script=script)

        def stored():
            return database.execute("SELECT count(*) FROM survey_answer").fetchone()[0]

        before = stored()
        rate(100)
        for _ in range(5):
            turns.append((rate(400), rate(200, False), otree(max(at_once, 100), at_once, ratings)))
        assert stored() - before == 3100 * (SUBMITS - 2) * len(ratings())
        for setting in ("fsync", "synchronous_commit"):
            assert database.execute(f"SHOW {setting}").fetchone() == ("on",), setting
    scripted, plain, peer = map(statistics.median, zip(*turns, strict=True))
    print(f"  {at_once} at once: {scripted:.1f} a second, or {plain:.1f} without JavaScript")
    print(f"  oTree {peer:.2f}; {scripted / peer:.1f}×; by turn", end="")
    print("", *(f"{scripted / peer:.1f}×" for scripted, _, peer in turns))


def throughput():
    for at_once in (50, 200):
        race(at_once, sliders)


def criteria():
    race(50, scales, **THREE_CRITERIA)


def cells():
    """Arriving at a study of pairs, by its number of items × pairs of systems."""
    sizes = [(17, 4), (16_667, 4), (736, 17)]
    pairs = {"ranks": 1, "tables": criterion("better", "pair")}
    with ExitStack() as stack:
        started = (tropelab(items=items, systems=systems, **pairs) for items, systems in sizes)
        ports = [stack.enter_context(each)[0] for each in started]
        seconds = defaultdict(list)
        for _ in range(5):
            for port in ports:
                walk(port, "/s/crowd/", ours, 60, 1, submits=1)
                seconds[port] += TIMES["arrive"]
    medians = [statistics.median(seconds[port]) for port in ports]
    for (items, systems), median in zip(sizes, medians, strict=True):
        size = f"{items:,} items × {math.comb(systems, 2)} pairs"
        print(f"  {size}: {median * 1000:.1f} ms, {median / medians[0]:.2f}×")


def checkouts():
    """Beside up to four checkouts in CHECKOUTS, in short turns, since a machine's speed drifts."""
    folders = [ROOT, *filter(None, os.environ.get("CHECKOUTS", "").split(os.pathsep))]
    for ratings, study in ((sliders, {}), (scales, THREE_CRITERIA)):
        with ExitStack() as stack:
            ports = [stack.enter_context(tropelab(checkout=each, **study))[0] for each in folders]
            rounds = [
                [walk(port, "/s/crowd/", ours, 100, 50, ratings=ratings) for port in ports]
                for _ in range(11)
            ]
        for place, folder in enumerate(folders):
            rate = statistics.median(rates[place] for rates in rounds)
            ratio = statistics.median(rates[0] / rates[place] for rates in rounds)
            print(f"  {ratings.__name__}, {folder}: {rate:.1f} a second; this one is {ratio:.2f}×")


def stampede():
    with tropelab() as (port, *_):
        rate = walk(port, "/s/crowd/", ours, 1000, 1000, submits=1)
    print(f"  1,000 simultaneous arrivals: no error, all placed in {1000 / rate:.1f} s")


def million():
    def medians(port):
        walk(port, "/s/crowd/", ours, 150, 1)
        return {kind: statistics.median(TIMES[kind]) * 1000 for kind in ("arrive", "submit")}

    with tropelab() as (port, _, env):
        empty = medians(port)
        print(f"  stored: {fill(env, 21_000):,} ratings")
        for kind, full in medians(port).items():
            print(f"  {kind}: {empty[kind]:.2f} ms, then {full:.2f} ms, {full / empty[kind]:.2f}×")


def sqlite():
    with tropelab(database=False) as (port, *_):
        rate = walk(port, "/s/crowd/", ours, 300, 50)
    print(f"  50 at once: no error, {rate:.1f} participants a second; ", end="")
    print(f"slowest submit {max(TIMES['submit']):.1f} s")


if __name__ == "__main__":
    run_parts(__doc__, [throughput, criteria, cells, checkouts, stampede, million, sqlite])
