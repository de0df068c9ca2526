"""Every command and `api` function, at the paper's size and at ten times that.

A command's time includes its start-up. The phrases are drawn anew each time.
"""

import os
import random
import re
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from functools import partial
from inspect import isfunction
from pathlib import Path

from benchmarks.common import ROOT, TROPELAB, process, run_parts, scratch, side_by_side, timed
from benchmarks.services import background, free_port, postgres, prolific
from benchmarks.simulated import piled
from benchmarks.studies import criterion, fill, write_study
from tests.support.network import listening, wait_until
from tropelab import api
from tropelab.systems.metaphor.lexicon import default_lexicon

FOLDER = scratch()
NOUNS = "argument memory economy silence career friendship promise debate village ambition".split()  # noqa: SIM905
KINDS = (
    criterion("scale", "scale", "points = 6")
    + criterion("pair", "pair")
    + criterion("text", "text")
)
PROLIFIC = '[recruiter]\nname = "prolific"\ncompletion_code = "C0DE"'
# STUDY has models, and RATED is its simulated copy. KINDS has scales, pairs and texts, LOOKS has
# looks, and PAID is on Prolific.
COMMANDS = """
--help
example pairs STUDY-example
illustrate
interpret --model l1 --items phrases.txt
power
load_study models.toml
generate STUDY
score STUDY --model baseline
preview STUDY
print_study STUDY
preregister STUDY
power STUDY
copy_study STUDY STUDY-copy
simulate STUDY
launch STUDY
pause STUDY
resume STUDY
enlarge STUDY 1000
close STUDY
status RATED
payments RATED
export RATED --out RATED.csv
export RATED --out RATED.xlsx
export RATED --participants
export RATED --candidates --out STUDY-words.csv
score --candidates STUDY-words.csv --model l1
analyze RATED --json
analyze RATED
analyze --ratings RATED.xlsx --json
analyze --ratings RATED.csv --looks 4 --json
power RATED
tune RATED --model l1
compare_models baseline l1 --items phrases.txt
simulate KINDS --dropping 0
export KINDS-simulated --choices
export KINDS-simulated --texts
analyze KINDS-simulated
simulate LOOKS
analyze LOOKS-simulated
exclude KINDS-simulated simulated0002 --reason slow
erase KINDS-simulated simulated0003
migrate
backup STUDY.sqlite3
"""


def tropelab(*arguments):
    with (FOLDER / "log").open("a") as log:
        return process([*TROPELAB, *arguments], cwd=FOLDER, stderr=log)


def show(seconds, unit):
    for name, values in seconds.items():
        print(f"  {name}: " + ", ".join(f"{value:.3g}" for value in values), unit)


def phrases_of(count):
    dice = random.Random()
    return [f"{word} {dice.choice(NOUNS)}" for word in dice.sample(list(default_lexicon()), count)]


def prepare(times):
    """The studies of that many times the paper's size, by the names that stand for them."""
    items, people = 109 * times, 60 * times
    slugs = {name: f"{name.lower()}-{times}" for name in ("STUDY", "KINDS", "LOOKS", "PAID")}
    (FOLDER / "phrases.txt").write_text("\n".join(phrases_of(items)))
    (FOLDER / "models.toml").write_text(
        f'slug = "{slugs["STUDY"]}"\ntitle = "T"\nconsent = "-"\nitems = "phrases.txt"\n'
        f'participants = {people}\n[systems.l1]\nmodel = "l1"\n'
        '[systems.baseline]\nmodel = "baseline"'
    )
    for name, keys in (
        ("KINDS", {"systems": 3, "ranks": 1, "tables": KINDS}),
        ("LOOKS", {"tables": "looks = 4"}),
        ("PAID", {"tables": PROLIFIC}),
    ):
        tropelab("load_study", write_study(FOLDER, items, people, slugs[name], **keys))
    tropelab("launch", slugs["PAID"])
    fill(os.environ, people, slugs["PAID"])
    return {"RATED": f"{slugs['STUDY']}-simulated"} | slugs


def until_ready(log, is_ready, *arguments):
    start = time.perf_counter()
    with log.open("w") as file, background([*TROPELAB, *arguments], stdout=file, stderr=file):
        wait_until(is_ready, 120)
        return time.perf_counter() - start


def commands():
    tropelab("interpret", "icy stare", "--model", "typicality")  # Fills the caches.
    tropelab("interpret", "icy stare", "--model", "l1")
    seconds, log = defaultdict(list), FOLDER / "ready"
    for times in (1, 10):
        slugs = prepare(times)
        for line in COMMANDS.strip().splitlines():
            filled = re.sub("|".join(slugs), lambda name, slugs=slugs: slugs[name[0]], line)
            seconds[line].append(tropelab(*filled.split())[0])
        seconds["harvest"].append(harvested(f"{slugs['KINDS']}-simulated"))
        seconds["sync"].append(synced(slugs["PAID"], 60 * times))
        port = free_port()
        serve = "serve", "--port", port, "--no-worker"
        seconds["serve"].append(until_ready(log, partial(listening, port), *serve))
        worker = "worker", "--queue", "analyses"
        seconds["worker"].append(until_ready(log, lambda: "is ready" in log.read_text(), *worker))
        seconds["move_to_postgres"].append(moved())
    for model in ("l1", "lm", "typicality", "joint"):
        seconds[f"interpret one phrase, {model}"].append(
            tropelab("interpret", "thin ice", "--model", model)[0]
        )
    seconds["demo"].append(tropelab("demo", "--no-serve")[0])
    show(seconds, "s")
    known = {
        path.stem
        for path in ROOT.glob("*/**/management/commands/[a-z]*.py")
        if ".venv" not in path.parts
    }
    print("  not timed:", known - {line.split()[0] for line in seconds} or "none")


def harvested(slug):
    """It refuses simulated answers, so this scratch database forgets that they are."""
    with closing(
        sqlite3.connect(FOLDER / "home" / "tropelab.sqlite3", autocommit=True)
    ) as database:
        database.execute("UPDATE survey_study SET rehearses_id = NULL WHERE slug = ?", [slug])
    return tropelab("harvest", slug)[0]


def synced(slug, people):
    """Prolific's address is no setting of the user's, so this replaces it before the command."""
    with prolific([f"worker{number}" for number in range(people)]) as address:
        program = (
            "from tropelab import cli; from tropelab.site import settings;"
            f"settings.PROLIFIC_API = {address!r}; cli.main()"
        )
        command = [sys.executable, "-c", program, "sync", slug, "--prolific-study", "S1"]
        return process(command, env=os.environ | {"PROLIFIC_TOKEN": "stand-in"})[0]


def moved():
    """A copy of the database goes to PostgreSQL, since moving empties it."""
    home = Path(tempfile.mkdtemp(dir=FOLDER))
    tropelab("backup", home / "tropelab.sqlite3")
    with postgres() as url:
        env = os.environ | {"DATABASE_URL": url, "TROPELAB_HOME": str(home)}
        return process([*TROPELAB, "move_to_postgres"], env=env)[0]


def functions():
    """Once their libraries have been imported."""
    seconds = defaultdict(list)
    model, other = api.load_model("l1"), api.load_model("baseline")
    for times in (0.2, 1, 10):
        phrases = phrases_of(round(109 * times))
        table = rated(phrases, round(60 * times))
        words = table.drop_duplicates(["item", "candidate"])[["item", "candidate"]]
        calls = {
            "load_model": partial(api.load_model, "l1"),
            "interpret": partial(api.interpret, model, phrases_of(len(phrases))),
            "score": partial(api.score, model, words),
            "compare": partial(api.compare, other, model, phrases),
            "tune": partial(api.tune, model, table),
            "read_ratings": partial(api.read_ratings, table),
            "analyze": partial(api.analyze, table),
            "analyze with looks": partial(api.analyze, table, looks=4),
            "analyze and save": lambda table=table: api.analyze(table).save(
                tempfile.mkdtemp(dir=FOLDER)
            ),
            "power": partial(api.power, table),
        }
        for name, call in calls.items():
            seconds[name].append(timed(call, 1)[0])
    show({name: values[1:] for name, values in seconds.items()}, "s")
    print(
        "  not timed:",
        {n for n in api.__all__ if isfunction(getattr(api, n))} - set(seconds) or "none",
    )


def rated(phrases, participants):
    """Simulated ratings of what two models propose."""
    proposed = [
        [[best.word for best in each.candidates] for each in api.interpret(name, phrases, 2)]
        for name in ("baseline", "l1")
    ]
    table = piled(1, items=len(phrases), participants=participants).drop(columns="rating_id")
    keys = zip(table["system"] == "s1", table["item"], table["rank"], strict=True)
    table["candidate"] = [proposed[system][item][rank - 1] for system, item, rank in keys]
    return table.assign(item=table["item"].cat.rename_categories(phrases))


def tuning():
    """At ten times the paper's size, in turns with the checkout in CHECKOUTS, such as 0.1.0."""
    phrases = phrases_of(1090)
    (FOLDER / "phrases.txt").write_text("\n".join(phrases))
    rated(phrases, 600).to_csv(FOLDER / "tuning.csv", index=False)
    for line in (
        "tune --model l1 --ratings tuning.csv",
        "compare_models baseline l1 --items phrases.txt",
    ):
        ours, theirs = (
            min(
                process(
                    [*TROPELAB, *line.split()],
                    env=os.environ | {"PYTHONPATH": str(folder)},
                    cwd=FOLDER,
                )[0]
                for _ in range(2)
            )
            for folder in (ROOT, os.environ.get("CHECKOUTS", ROOT))
        )
        side_by_side(line, ours, "the other checkout", theirs)


if __name__ == "__main__":
    run_parts(__doc__, [commands, functions, tuning])
