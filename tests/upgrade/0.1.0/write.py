"""How release 0.1.0 wrote the files beside this one. It runs under that release alone.

    git archive 9e6a6d4 | tar -x -C OLD
    PYTHONPATH=OLD python write.py postgres://user@host/an_empty_database

Every person, ID and rating here is made up by this script. The studies are not marked as
simulated, since they stand for real ones.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import django

HERE, SCRATCH = Path(__file__).parent.absolute(), Path(tempfile.mkdtemp())
os.environ |= {"TROPELAB_HOME": str(SCRATCH), "DJANGO_SETTINGS_MODULE": "tropelab.settings"}
os.chdir(SCRATCH)
django.setup()

from django.contrib.auth.models import User
from django.utils import timezone

from tropelab.analysis.models import Report
from tropelab.analysis.tasks import make_report
from tropelab.survey.answers import Page, submit
from tropelab.survey.assignment import arrive
from tropelab.survey.models import Study, Visit
from tropelab.survey.recruiters import Arrival
from tropelab.survey.script import Kind, Step, launched_script

dice = random.Random(1)
MODELS = "".join(
    f'[systems.{name}]\nmodel = "{name}"\nvectors = "toy.txt"\nlexicon = "toy.csv"\n'
    for name in ("l1", "baseline")
)
PROLIFIC = """\
candidates = "outputs.csv"
language = "de"
reward = 1.5
[recruiter]
name = "prolific"
completion_code = "C1DONE"
no_consent_code = "C2NO"
[wording]
instructions = "Zu *fiery temper* passt intense, aber nicht warm."
comment = "Noch etwas?"
[[questions]]
name = "native"
text = "Ist Deutsch Ihre Muttersprache?"
choices = ["Ja", "Nein"]
accept = ["Ja"]
"""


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
    items = [f"a{k} n{k}" for k in range(8)]
    Path("items.txt").write_text("\n".join([*items, "a1 ghost"]))
    outputs = (
        f"{item},{system},{system} über {item}: ={rank} 汉"
        for item in items
        for system in ("baseline", "neu")
        for rank in (1, 2)
    )
    Path("outputs.csv").write_text("\n".join(["item,system,candidate", *outputs]))


def load(slug, rest):
    keys = f'slug = "{slug}"\ntitle = "{slug}"\nconsent = "May we?"\nitems = "items.txt"\n'
    Path("study.toml").write_text(f"{keys}participants = 10\nitems_per_participant = 4\n{rest}")
    tropelab("load_study", "study.toml")
    tropelab("generate", slug)
    return Study.objects.get(slug=slug)


def answer(visit, passing=True, pages=None):
    script = launched_script(visit.study_id)
    for step in (Step(*stored) for stored in visit.plan[visit.step :][:pages]):
        page = Page(focus_losses=dice.choice([0, 0, 1]), seconds=round(dice.uniform(2, 9), 2))
        if step.kind == Kind.ITEM:
            page.values = [key * 37 % 60 + dice.randrange(41) for key in step.sliders]
        elif step.kind == Kind.CHECK:
            check = script.example(step)
            page.values = [check.accept[check.candidates[k]][0] * passing for k in step.sliders]
        elif step.kind == Kind.QUESTIONS:
            page.answers = {"answer_native": "Ja", "comment": dice.choice(["", "=Schön 😀"])}
        submit(visit, page)
    return visit


def lapse(visit):
    Visit.objects.filter(id=visit.id).update(expires_at=timezone.now() - timedelta(minutes=1))
    return visit


def run_open_link():
    study = load("open", MODELS)
    tropelab("launch", "open")
    late = lapse(answer(arrive(study.id, Arrival("late"), dice), pages=3))
    for n in range(8):
        answer(arrive(study.id, Arrival(f"{n:032x}"), dice), passing=n != 2)
    answer(late)
    lapse(answer(arrive(study.id, Arrival("left"), dice), pages=4))
    half_finished = answer(arrive(study.id, Arrival("half"), dice), pages=3)
    tropelab("exclude", "open", "p0005", "--reason", "Wrote that they guessed")
    tropelab("erase", "open", "p0006")
    tropelab("analyze", "open", "--on-worker")
    return half_finished


def run_prolific():
    study = load("prolific", PROLIFIC)
    tropelab("launch", "prolific")
    for n in range(12):
        referral = {"STUDY_ID": "study1", "SESSION_ID": f"session{n}"}
        answer(arrive(study.id, Arrival(f"person{n}", referral), dice), passing=n != 4)
    tropelab("exclude", "prolific", "p0002", "--reason", "Too fast")
    tropelab("exclude", "prolific", "p0002", "--restore", "--reason", "A slow clock")
    tropelab("close", "prolific")


def add_accounts():
    owner = User.objects.create_superuser("owner", password="a made-up password")
    colleague = User.objects.create_user("colleague", password="another made-up one")
    for study in Study.objects.filter(rehearses=None):
        study.members.create(user=owner, is_owner=True)
    Study.objects.get(slug="open").members.create(user=colleague)
    reading = {"name": "mine.csv", "scale": {"low": 0, "high": 100}, "headings": {}}
    one_system = b"participant,item,system,rating\nWORKER1,i,a,5\nWORKER2,i,a,7\n"
    make_report(Report.objects.create(owner=owner, upload=one_system, reading=reading).id)
    table = tropelab("export", "prolific").encode()
    Report.objects.create(owner=owner, upload=table, reading=reading)  # No worker has come yet.


def answers_of(slug):
    tables = {"ratings": [], "participants": ["--participants"], "candidates": ["--candidates"]}
    found = {name: tropelab("export", slug, *flag) for name, flag in tables.items()}
    tropelab("payments", slug, "--out", "paid.csv")
    found["payment_table"] = Path("paid.csv").read_text("utf-8-sig")
    found["payments"] = tropelab("payments", slug)
    found["analyses"] = json.loads(tropelab("analyze", slug, "--json"))["analyses"]
    return found


def save(name, data):
    (HERE / name).write_bytes(gzip.compress(data, mtime=0))


write_inputs()
visit = run_open_link()
run_prolific()
load("draft", MODELS)
tropelab("simulate", "draft", "--effect", 10)
add_accounts()
expected = {
    "studies": {slug: answers_of(slug) for slug in ("open", "prolific", "draft")},
    "half_finished": {"token": visit.token, "code": visit.code, "step": visit.step},
    "finding": Report.objects.get(study__slug="open").finding,
}
save("expected.json.gz", json.dumps(expected, ensure_ascii=False, indent=1).encode())
tropelab("backup", "saved.sqlite3")
save("tropelab.sqlite3.gz", Path("saved.sqlite3").read_bytes())
tropelab("move_to_postgres", DATABASE_URL=sys.argv[1])
save("postgresql.sql.gz", subprocess.check_output(["pg_dump", "-O", "-x", sys.argv[1]]))
