"""Every command and page at the paper's size and at ten times that, start-up included."""

import os
import random
import re
from collections import defaultdict

import httpx

from benchmarks.common import ROOT, TROPELAB, process, run_parts, scratch, side_by_side, timed
from benchmarks.services import background, free_port, wait_for_port
from benchmarks.simulated import piled
from benchmarks.studies import fill, write_study
from tropelab import api
from tropelab.systems.metaphor.lexicon import default_lexicon

FOLDER = scratch()
NOUNS = "argument memory economy silence career friendship promise debate village ambition".split()  # noqa: SIM905
PAGES = ["monitor", "participants", "participants/1", "payments", "candidates", "plan", "print"]
PAGES += ["results", "settings"]
DRAFT_PAGES = ["items", "wording", "rules", "recruiting"]


def tropelab(*arguments):
    with (FOLDER / "log").open("a") as log:
        return process([*TROPELAB, *arguments], cwd=FOLDER, stderr=log)


def show(seconds, unit):
    for name, values in seconds.items():
        print(f"  {name}: " + ", ".join(f"{value:.3g}" for value in values), unit)


def commands():
    tropelab("interpret", "icy stare", "--model", "typicality")  # Fills the caches.
    tropelab("interpret", "icy stare", "--model", "l1")
    tropelab("migrate", "-v0")
    seconds = defaultdict(list)
    for times in (1, 10):
        slug, dice = f"size-{times}", random.Random()
        phrases = (
            f"{word} {dice.choice(NOUNS)}"
            for word in dice.sample(list(default_lexicon()), 109 * times)
        )
        (FOLDER / "phrases.txt").write_text("\n".join(phrases))
        (FOLDER / "models.toml").write_text(
            f'slug = "{slug}"\ntitle = "T"\nconsent = "-"\nitems = "phrases.txt"\n'
            f'participants = {60 * times}\n[systems.l1]\nmodel = "l1"\n'
            '[systems.baseline]\nmodel = "baseline"'
        )
        rehearsal = f"{slug}-simulated"
        for line in [
            "--help",
            "analyze --help",
            "interpret --model l1 --items phrases.txt",
            "power",
            "load_study models.toml",
            "generate STUDY",
            "print_study STUDY",
            "copy_study STUDY STUDY-copy",
            "simulate STUDY",
            "launch STUDY",
            "pause STUDY",
            "status RATED",
            "payments RATED",
            "export RATED --out ratings.csv",
            "export RATED --out ratings.xlsx",
            "analyze RATED --json",
            "analyze RATED",
            "analyze --ratings ratings.xlsx --json",
            "power RATED",
            "tune RATED --model l1",
            "compare_models baseline l1 --items phrases.txt",
            "backup STUDY.sqlite3",
        ]:
            arguments = line.replace("STUDY", slug).replace("RATED", rehearsal).split()
            seconds[line].append(tropelab(*arguments)[0])
    for model in ("l1", "lm", "typicality", "joint"):
        seconds[f"one phrase, {model}"].append(
            tropelab("interpret", "thin ice", "--model", model)[0]
        )
    show(seconds, "s")


def tuning():
    """At ten times the paper's size, in turns with the checkout in CHECKOUTS, such as 0.1.0."""
    dice, words = random.Random(), list(default_lexicon())
    phrases = [f"{word} {dice.choice(NOUNS)}" for word in dice.sample(words, 1090)]
    (FOLDER / "phrases.txt").write_text("\n".join(phrases))
    proposed = {
        name: [[best.word for best in each.candidates] for each in api.interpret(name, phrases, 2)]
        for name in ("baseline", "l1")
    }
    table = piled(1, items=1090, participants=600).drop(columns="rating_id")
    keys = zip(table["system"] == "s1", table["item"], table["rank"], strict=True)
    table["candidate"] = [list(proposed.values())[s][item][rank - 1] for s, item, rank in keys]
    table["item"] = table["item"].cat.rename_categories(phrases)
    table.to_csv(FOLDER / "tuning.csv", index=False)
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


def pages():
    port, milliseconds = free_port(), defaultdict(list)
    sizes = {"ten": (109, 10), "paper": (109, 60), "tenfold": (1090, 600), "crowd": (109, 10_000)}
    for slug, (items, people) in sizes.items():
        tropelab("load_study", write_study(FOLDER, items, 20_000, slug))
        tropelab("copy_study", slug, f"{slug}-draft")
        tropelab("launch", slug)
        fill(os.environ, people, slug)
    os.environ["DJANGO_SUPERUSER_PASSWORD"] = password = os.urandom(12).hex()
    tropelab("createsuperuser", "--noinput", "--username=sweep", "--email=")
    serve = [*TROPELAB, "serve", "--port", port, "--no-worker", "--workers", 1]
    with (
        background(serve),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as browser,
    ):
        wait_for_port(port)
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get("/login/").text)[1]
        browser.post(
            "/login/",
            data={"username": "sweep", "password": password, "csrfmiddlewaretoken": token},
        )
        for slug in sizes:
            paths = {"studies": "/", "consent": f"/s/{slug}/"}
            paths |= {page: f"/studies/{slug}/{page}/" for page in PAGES}
            paths |= {page: f"/studies/{slug}-draft/{page}/" for page in DRAFT_PAGES}
            for name, path in paths.items():
                seconds, _ = timed(lambda path=path: browser.get(path).raise_for_status(), 15)
                milliseconds[name].append(1000 * seconds)
    print("  (items, participants):", *sizes.values())
    show(milliseconds, "ms")


if __name__ == "__main__":
    os.environ.pop("REDIS_URL", None)
    run_parts(__doc__, [commands, tuning, pages])
