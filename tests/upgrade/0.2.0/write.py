"""Writes the files beside this one. It is for release 0.2.0 alone.

    PYTHONPATH=CHECKOUT python write.py postgres://user@host/an_empty_database

Every person, ID and answer here is made up by this script. The studies are not marked as
simulated, since they stand for real ones.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import django

HERE, SCRATCH = Path(__file__).parent.absolute(), Path(tempfile.mkdtemp())
os.environ |= {"TROPELAB_HOME": str(SCRATCH), "DJANGO_SETTINGS_MODULE": "tropelab.site.settings"}
os.chdir(SCRATCH)
django.setup()

from django.contrib.auth.models import User
from django.db import connection

from analysis.models import Report
from survey.models import Study
from survey.taking.looking import take_due_looks
from tests.support.helpers import answer, join
from tests.support.studies import SCREENING_ON_PROLIFIC, criteria, expire

dice = random.Random(1)
TOY = {"vectors": "toy.txt", "lexicon": "toy.csv"}
MODELS = "".join(
    f'[systems.{name}]\nmodel = "{name}"\nvectors = "toy.txt"\nlexicon = "toy.csv"\n'
    for name in ("l1", "baseline")
)
MIXED = f"""\
candidates = "outputs.csv"
screening = true
screening_reward = 0.2
reward = 1
currency = "GBP"
{criteria("slider", "scale", "pair", "text", pair="tie = true")}
[[checks]]
item = "a check"
accept = {{ good = [60, 100], poor = [0, 40] }}
[[questions]]
name = "native"
text = "Is English your first language?"
choices = ["Yes", "No"]
[analysis]
metric = ["baseline"]
{SCREENING_ON_PROLIFIC}
"""
LOOKING = f'candidates = "outputs.csv"\nlooks = 2\n{criteria("ranking", "best_worst")}'
TABLES = [
    "export mixed",
    "export mixed --choices",
    "export mixed --texts",
    "export mixed --candidates",
    "export mixed --participants",
    "export looking --choices",
    "export draft",
    "export draft --candidates",
]
LISTS = ["payments mixed", "payments mixed --screened-out"]


def tropelab(*arguments, **env):
    command = [sys.executable, "-P", "-m", "tropelab", *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | env, encoding="utf-8")


def write_inputs():
    Path("assets").mkdir()
    words = [f"a{k}" for k in range(40)] + [f"n{k}" for k in range(8)]
    vectors = (" ".join([w, *(f"{dice.gauss(0, 1):.3f}" for _ in range(8))]) for w in words)
    Path("assets/toy.txt").write_text("\n".join(vectors))
    norms = (f"a{k},{2 + k % 3}" for k in range(40))
    Path("assets/toy.csv").write_text("\n".join(["word,concreteness", *norms]))
    items = (f"a{k} n{k},Über a{k} n{k} 汉,={k % 2}" for k in range(8))
    Path("items.csv").write_text("\n".join(["item,context,genre", *items]))
    outputs = (f"a{k} n{k},s{s},a{10 + 3 * k + s},{k * s}" for k in range(8) for s in range(3))
    Path("outputs.csv").write_text("\n".join(["item,system,candidate,length", *outputs]))


def load(slug, rest):
    keys = f'slug = "{slug}"\ntitle = "{slug}"\nconsent = "May we?"\nitems = "items.csv"\n'
    Path("study.toml").write_text(f"{keys}participants = 12\nitems_per_participant = 6\n{rest}")
    tropelab("load_study", "study.toml")
    return Study.objects.get(slug=slug)


def run_mixed():
    study = load("mixed", MIXED)
    tropelab("score", "mixed", "--model", "baseline", *(f"--{k}={v}" for k, v in TOY.items()))
    tropelab("launch", "mixed")
    for n in range(12):
        answer(join(study, f"person{n}"), passing=n != 2, answers={"native": "Yes"})
    expire(answer(join(study, "left"), pages=4))
    tropelab("exclude", "mixed", "p0005", "--reason", "Wrote that they guessed")
    tropelab("erase", "mixed", "p0006")
    tropelab("analyze", "mixed", "--on-worker")


def run_to_the_first_look():
    study = load("looking", LOOKING)
    tropelab("launch", "looking")
    for n in range(11):
        answer(join(study, f"{n:032x}"))
    take_due_looks(study)
    return answer(join(study, "half"), pages=5)


def save(name, data):
    (HERE / name).write_bytes(gzip.compress(data, mtime=0))


write_inputs()
tropelab("migrate")
run_mixed()
visit = run_to_the_first_look()
load("draft", MODELS)
tropelab("generate", "draft")
tropelab("simulate", "draft", "--effect", 10)
owner = User.objects.create_superuser("owner", password="a made-up password")
for study in Study.objects.filter(rehearses=None):
    study.members.create(user=owner, is_owner=True)
expected = {
    "tables": {command: tropelab(*command.split()) for command in TABLES},
    "lists": {command: tropelab(*command.split()) for command in LISTS},
    "analysis": json.loads(tropelab("analyze", "mixed", "--json")),
    "half_finished": {"token": visit.token, "code": visit.code, "step": visit.step},
    "finding": Report.objects.get(study__slug="mixed").finding,
}
save("expected.json.gz", json.dumps(expected, ensure_ascii=False, indent=1).encode())
tropelab("backup", "saved.sqlite3")
save("tropelab.sqlite3.gz", Path("saved.sqlite3").read_bytes())
connection.close()
tropelab("move_to_postgres", DATABASE_URL=sys.argv[1])
save("postgresql.sql.gz", subprocess.check_output(["pg_dump", "-O", "-x", sys.argv[1]]))
