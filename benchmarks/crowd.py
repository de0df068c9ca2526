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
        env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        env |= {"DATABASE_URL": url} if url else {}
        env["PYTHONPATH"] = str(checkout)
        process(
            [*TROPELAB, "load_study", write_study(FOLDER, participants=100_000, **study)], env=env
        )
        process([*TROPELAB, "launch", "crowd"], env=env)
        with background([*TROPELAB, "serve", "--port", port, "--no-worker"], env=env):
            wait_for_port(port)
            walk(port, "/s/crowd/", ours, 20, 10, submits=1 if study else SUBMITS)
            yield port, url, env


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
            return walk(port, link, theirs, total, at_once, ratings=ratings)


def throughput():
    for at_once in (50, 200):
        with tropelab() as (port, url, _), psycopg.connect(url) as database:
            rate = walk(port, "/s/crowd/", ours, 600, at_once)
            plain = walk(port, "/s/crowd/", ours, 200, at_once, script=False)
            assert database.execute("SELECT count(*) FROM survey_answer").fetchone() == (820 * 48,)
            for setting in ("fsync", "synchronous_commit"):
                print(
                    f"  {setting} is {database.execute(f'SHOW {setting}').fetchone()[0]}", end=";"
                )
        peer = otree(max(at_once, 100), at_once)
        print(
            f"\n  {at_once} at once: {rate:.1f} participants a second; oTree {peer:.2f}; ", end=""
        )
        print(f"{rate / peer:.1f}×. Without JavaScript: {plain:.1f}; {plain / peer:.1f}×")


def criteria():
    """In five turns, since a machine's speed drifts."""
    rates = []
    with tropelab(**THREE_CRITERIA) as (port, url, _), psycopg.connect(url) as database:
        walk(port, "/s/crowd/", ours, 20, 10, ratings=scales)
        for _ in range(5):
            rate = walk(port, "/s/crowd/", ours, 400, 50, ratings=scales)
            rates.append((rate, otree(100, 50, scales)))
        assert database.execute("SELECT count(*) FROM survey_answer").fetchone() == (2020 * 36,)
    rate, peer = map(statistics.median, zip(*rates, strict=True))
    print(f"  50 at once: {rate:.1f} participants a second; oTree {peer:.2f}; {rate / peer:.1f}×")
    print("  by turn:", *(f"{rate / peer:.1f}×" for rate, peer in rates))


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
