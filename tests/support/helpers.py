import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.management import call_command
from django.db import connection

from survey.models import Answer
from survey.pages.judging import ExamplePage
from survey.pages.plans import hand_of, page_of
from survey.pages.script import launched_script
from survey.recruiting.platforms import Arrival
from survey.taking.assignment import arrive
from survey.taking.forms import Submission
from survey.taking.submitting import submit
from tropelab.errors import UserError
from tropelab.systems.backends.hub import Checkpoint

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
WORDS = SHARED / "words"
REAL = ["--vectors", WORDS / "vectors.300d.txt.gz", "--lexicon", WORDS / "concreteness.csv"]
TROPELAB = [sys.executable, str(ROOT / "manage.py")]

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the papers' data is not in ../shared/data"
)


def unavailable(reason):
    """Skips a test on a machine that lacks a part. CI must have every part."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def from_hub(name):
    try:
        Checkpoint.find(name)
    except UserError as error:
        unavailable(str(error))
    return name


def flags(options):
    return [part for key, value in options.items() for part in (f"--{key}", value)]


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def command_json(*arguments):
    return json.loads(command(*arguments, "--json"))


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def exported(slug, *options):
    return csv_rows(command("export", slug, *options))


def environment(**changes):
    """For a process that shares this test's database. None unsets a variable."""
    env = dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE=None)
    if "DATABASE_URL" in env:
        path = f"/{connection.settings_dict['NAME']}"
        env["DATABASE_URL"] = urlsplit(env["DATABASE_URL"])._replace(path=path).geturl()
    return {name: str(value) for name, value in (env | changes).items() if value is not None}


def run(*arguments, cwd=None, **env):
    return subprocess.run(
        [*TROPELAB, *map(str, arguments)],
        env=environment(**env),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def succeed(*arguments, **env):
    result = run(*arguments, **env)
    assert result.returncode == 0, result.stderr
    return result.stdout


def ratings_stored():
    return Answer.objects.exclude(candidate=None)


def join(study, name="someone"):
    return arrive(study.id, Arrival(str(name)))


def answer(visit, value=None, passing=True, pages=None, answers=None, **noted):
    """Submits a visit's remaining pages, or the next few of them."""
    script = launched_script(visit.study_id)
    last = None if pages is None else visit.step + pages
    while not visit.has_ended and visit.step != last:
        page = page_of(script, visit.plan[visit.step])
        given = []
        for number, field in enumerate(page.fields()):
            if page.kind == "questions":
                field.entered = {field.name: (answers or {}).get(page.asked[number][0], "")}
                given += page.read(number, field) if field.given else []
            else:
                ask = page.asks[number]
                given += page.given(ask, _reply(page, ask, visit.number, value, passing))
        submit(visit, Submission(given, **noted))
    return visit


def _reply(page, ask, person, value, passing):
    if isinstance(page, ExamplePage) and (replies := page.replies(ask, passing)):
        return replies[0]
    replies = list(ask.criterion.possible(len(ask.positions)))
    key = page.shown[ask.positions[0] - 1] if ask.positions else 0
    return replies[(37 * key + 11 * person) % len(replies) if value is None else value]


def planned_items(visit):
    return list(hand_of(visit))


def accessibility_problems(page):
    """What axe-core finds against WCAG 2.2 AA."""
    levels = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
    found = Axe().run(page, options={"runOnly": levels}).response["violations"]
    return [(violation["id"], violation["nodes"][0]["html"]) for violation in found]


def hidden_fields(response):
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', response.text)
    return dict(found)


def consent(client, link):
    """Agrees to take part, and gives the visit's link."""
    return client.post(link, {**hidden_fields(client.get(link)), "consent": "yes"})["Location"]
