"""`analyze --json` beside Rscript with lmerTest, whole process against whole process."""

import json
from pathlib import Path

from benchmarks.common import TROPELAB, process, run_parts, scratch, side_by_side, timed
from benchmarks.simulated import piled

FOLDER = scratch()


def saved(**design):
    path = FOLDER / "ratings.csv"
    piled(1, **design).drop(columns=["rating_id", "exclusion_reason"]).to_csv(path, index=False)
    return path


def race(name, path, repeats):
    ours, (*_, out) = timed(lambda: process([*TROPELAB, "analyze", "--ratings", path, "--json"]), 3)
    script = Path(__file__).with_name("lmertest.R")
    theirs, (*_, lines) = timed(lambda: process(["Rscript", script, path]), repeats)
    side_by_side(name, ours, "lmerTest", theirs)
    analyses = json.loads(out)["analyses"]
    found = sorted(contrast["se"] for analysis in analyses for contrast in analysis["contrasts"])
    expected = sorted(float(line.split()[1]) for line in lines.strip().splitlines())
    gap = max(abs(a / b - 1) for a, b in zip(found, expected, strict=True))
    print(f"  {len(found)} fits; standard errors differ by at most {gap:.0e}")


def paper(data):
    race("the 2019 ratings", data / "metaphor-study" / "ratings.csv", 3)


def large(data):
    race("600 participants", saved(participants=600), 1)


def four_systems(data):
    race("4 systems, 300 participants", saved(participants=300, systems=4), 1)


def webnlg(data):
    race("WebNLG, 17 systems", data / "webnlg" / "ratings.csv", 1)


def million(data):
    path = saved(participants=20_000, items=1000, each=13)
    seconds, memory, out = process(
        [*TROPELAB, "analyze", "--ratings", path, "--json", "--out", FOLDER / "out"]
    )
    count = json.loads(out)["analyses"][0]["ratings"]
    print(f"  {count:,} ratings, three fits and the report: {seconds:.0f} s, {memory:.2f} GB")


if __name__ == "__main__":
    run_parts(__doc__, [paper, large, four_systems, webnlg, million], data=True)
