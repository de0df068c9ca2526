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
from survey.recruiting.platforms import Arrival
from survey.taking.assignment import arrive
from survey.taking.forms import Submission
from survey.taking.pages import ExamplePage, page_of
from survey.taking.script import launched_script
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


def exported(slug, *options):
    return list(csv.DictReader(io.StringIO(command("export", slug, *options))))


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
    for stored in visit.plan[visit.step :][:pages]:
        page = page_of(script, stored)
        given = []
        for position, field in enumerate(page.fields(), 1):
            if not page.shown:
                field.entered = (answers or {}).get(page.asked[position - 1][0], "")
                given += page.read(position, field) if field.entered else []
            elif isinstance(page, ExamplePage):
                given.append(
                    page.given(position, page.example.accept[field.text][0] if passing else 50)
                )
            else:
                usual = (37 * page.shown[position - 1] + 11 * visit.number) % 101
                given.append(page.given(position, usual if value is None else value))
        submit(visit, Submission(given, **noted))
    return visit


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
