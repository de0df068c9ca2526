"""`analyze --json` beside Rscript with lmerTest or clmm, whole process against whole process."""

import json
import os
import statistics
from pathlib import Path

from benchmarks import discrete
from benchmarks.common import ROOT, TROPELAB, process, run_parts, scratch, side_by_side, timed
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


def tenfold(data):
    """Four fits and the report, in turns with the checkout in CHECKOUTS, such as one of 0.1.0."""
    table = piled(1, items=1090, participants=900, shared=0.1)
    table = table.drop(columns="exclusion_reason").assign(
        passed_check=table["participant"].astype(int) % 3 > 0,
        candidate=table.groupby(["item", "system", "rank"]).ngroup().map("word {}".format),
    )
    table.to_csv(FOLDER / "tenfold.csv", index=False)
    table.to_excel(FOLDER / "tenfold.xlsx", index=False)
    for kind in ("csv", "xlsx"):
        command = [*TROPELAB, "analyze", "--ratings", FOLDER / f"tenfold.{kind}"]
        seconds = [
            [
                process(command, env=os.environ | {"PYTHONPATH": str(folder)}, cwd=FOLDER)[0]
                for folder in (ROOT, os.environ.get("CHECKOUTS", ROOT))
            ]
            for _ in range(3)
        ]
        ours, theirs = map(statistics.median, zip(*seconds, strict=True))
        side_by_side(f"{len(table):,} ratings from {kind}", ours, "the other checkout", theirs)


def race_clmm(name, path, criteria):
    columns = [part for each in criteria for part in ("--column", f"rating={each}")]
    command = [*TROPELAB, "analyze", "--ratings", path, "--response", "scale", "--json", *columns]
    ours, (*_, out) = timed(lambda: process(command), 3)
    theirs, _, lines = process(["Rscript", Path(__file__).with_name("clmm.R"), path, *criteria])
    side_by_side(name, ours, "clmm", theirs)
    found = [
        contrast
        for analysis in json.loads(out)["analyses"]
        for contrast in analysis["contrasts"]
        if contrast["reference"] == json.loads(out)["reference"]
    ]
    expected = [map(float, line.split()) for line in lines.strip().splitlines()]
    gap = max(
        max(abs(contrast["estimate"] - estimate), abs(contrast["model_se"] - se)) / se
        for contrast, (estimate, se) in zip(found, expected, strict=True)
    )
    print(f"  estimates and standard errors differ by at most {gap:.1%} of a standard error")


def rankme(data):
    criteria = ["informativeness", "naturalness", "quality"]
    race_clmm("RankME's three criteria", data / "rankme" / "ratings.csv", criteria)


def scale(data):
    table = discrete.scale(7, items=200, participants=150, each=16, gain=0.4)
    table.to_csv(FOLDER / "scale.csv", index=False)
    race_clmm(f"{len(table):,} ratings on a scale", FOLDER / "scale.csv", ["rating"])


def hundred_thousand(data):
    sizes = {"items": 1000, "participants": 2000, "gain": 0.3}
    for name, table, options in (
        (
            "ratings of 4 systems",
            discrete.scale(8, each=13, systems=4, **sizes),
            ["--response=scale"],
        ),
        (
            "ratings of 17",
            discrete.scale(9, each=25, systems=17, shown=2, **sizes),
            ["--response=scale"],
        ),
        ("choices among 4", discrete.choices(10, each=50, systems=4, tie=0.4, **sizes), []),
        ("choices among 40", discrete.choices(11, each=50, systems=40, tie=0.4, **sizes), []),
    ):
        table.to_csv(path := FOLDER / "large.csv", index=False)
        command = [*TROPELAB, "analyze", "--ratings", path, *options, "--out", FOLDER / name]
        seconds, memory, _ = process(command)
        print(f"  {len(table):,} {name}, with the report: {seconds:.0f} s, {memory:.2f} GB")


if __name__ == "__main__":
    run_parts(
        __doc__,
        [paper, large, four_systems, webnlg, million, tenfold, rankme, scale, hundred_thousand],
        data=True,
    )
