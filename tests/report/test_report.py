import hashlib
import json
import shutil
import subprocess
from itertools import combinations

import pandas as pd
import pytest

from tests.support.helpers import (
    accessibility_problems,
    answer,
    command,
    command_json,
    join,
    unavailable,
)
from tests.support.ratings import harsh_and_kind_raters, save, simulated, unequal_groups
from tropelab.errors import UserError


def report(table, folder, *options):
    command("analyze", "--ratings", save(table, folder), "--out", folder / "out", *options)
    return folder / "out"


def table_in(path):
    return pd.read_csv(path, encoding="utf-8-sig", keep_default_na=False)


def with_failures(table):
    return table.assign(passed_check=~table["participant"].isin(["p0", "p1"]))


@pytest.mark.parametrize(
    "table",
    [
        with_failures(simulated()).replace(
            {"sys1": '=ü "NA"', "item 1": "NA", "p3": "007", "p4": "7"}
        ),
        simulated(systems=3, ranks=1, participants=30),
        simulated(systems=6, ranks=1).sample(frac=0.6, random_state=0),
        simulated(participants=1, items=1, each=1, ranks=9).drop(columns="rank"),
        harsh_and_kind_raters(),
        unequal_groups(),
        simulated(ranks=1).query("(participant < 'p16') == (system == 'sys1')"),
        pd.concat(
            [
                simulated(ranks=1)
                .assign(criterion="=fluency")
                .query("item > 'item 12' or system == 'sys0'"),
                simulated(ranks=1, systems=3, seed=1)
                .assign(criterion="adequacy")
                .query("item == 'item 1' or system != 'sys2'"),
            ]
        ),
    ],
    ids=[
        "two systems",
        "three",
        "six, unbalanced",
        "no random effects",
        "two optima",
        "unequal groups",
        "between raters",
        "criteria, other items and no test",
    ],
)
def test_the_r_script_reproduces_every_number_with_lmertest(tmp_path, table):
    has_it = ["Rscript", "-e", 'stopifnot(nzchar(system.file(package = "lmerTest")))']
    if not shutil.which("Rscript") or subprocess.run(has_it, capture_output=True).returncode:
        unavailable("R with lmerTest is not installed")
    out = report(table, tmp_path)
    subprocess.run(["Rscript", "reproduce.R"], cwd=out, check=True)
    ours, theirs = table_in(out / "table.csv"), table_in(out / "reproduced.csv")
    assert ours["analysis"].tolist() == theirs["analysis"].tolist()
    for column, tolerance in {
        "estimate": 1e-4,
        "se": 1e-4,
        "df": 1e-3,
        "p": 1e-2,
        "p_holm": 1e-2,
    }.items():
        reported, refitted = (pd.to_numeric(each[column]).tolist() for each in (ours, theirs))
        assert reported == pytest.approx(refitted, rel=tolerance, nan_ok=True)


def test_every_pair_is_compared_and_the_reference_changes_no_p(tmp_path):
    path = save(simulated(systems=3, ranks=1), tmp_path)
    found = [
        {
            frozenset((c["system"], c["reference"])): c["p_holm"]
            for c in out["analyses"][0]["contrasts"]
        }
        for out in (
            command_json("analyze", "--ratings", path, "--reference", s) for s in ("sys0", "sys2")
        )
    ]
    assert set(found[0]) == set(map(frozenset, combinations(["sys0", "sys1", "sys2"], 2)))
    assert found[0] == pytest.approx(found[1], rel=1e-3)


def test_reliability_is_krippendorffs_alpha_and_counts_a_shared_rating_once(tmp_path):
    table = simulated(ranks=1, participants=8).reset_index(names="rating_id")
    units = [unit.tolist() for _, unit in table.groupby("candidate")["rating"] if len(unit) > 1]
    values = [value for unit in units for value in unit]
    observed = sum(2 * (a - b) ** 2 / (len(u) - 1) for u in units for a, b in combinations(u, 2))
    expected = sum(2 * (a - b) ** 2 for a, b in combinations(values, 2)) / (len(values) - 1)
    shared = pd.concat([table, table[table["system"] == "sys0"].head(30).assign(system="sys1")])
    out = command_json("analyze", "--ratings", save(shared, tmp_path))
    assert out["reliability"]["alpha"] == pytest.approx(1 - observed / expected)
    assert out["analyses"][0]["ratings"] == len(table)


def test_the_files_beside_a_report(tmp_path):
    table = with_failures(simulated()).replace({"p5": "A1WORKERID", "sys1": "50%_a&b"})
    out = report(table.assign(rating=table["rating"].mask(table.index > len(table) - 4)), tmp_path)
    html = (out / "report.html").read_text()
    assert "Empty ratings, left out: 3." in html
    assert "Left out: failed a check" in html
    assert hashlib.sha256((out / "ratings.csv").read_bytes()).hexdigest() in html
    assert not any(b"A1WORKERID" in path.read_bytes() for path in out.glob("*.*"))
    assert table_in(out / "codebook.csv")["column"].tolist() == list(table_in(out / "ratings.csv"))
    assert r"sys0 $-$ 50\%\_a\&b" in (out / "table.tex").read_text()
    assert "22 participants" in (out / "methods.txt").read_text()
    assert (out / "figures" / "estimates.pdf").read_bytes().startswith(b"%PDF")
    again = command_json("analyze", "--ratings", out / "ratings.csv")["analyses"][0]["contrasts"][0]
    stored = json.loads((out / "results.json").read_text())["analyses"][0]["contrasts"][0]
    assert again["p"] == pytest.approx(stored["p"], rel=1e-4)


def test_simulated_ratings_are_marked_in_every_file(open_study, tmp_path, new_page):
    open_study(participants=8)
    command("simulate", "trial")
    command("analyze", "trial-simulated", "--out", tmp_path / "out")
    for path in (tmp_path / "out").rglob("*.*"):
        assert path.suffix == ".pdf" or "simulated" in path.read_text().lower(), path.name
    (page := new_page()).goto((tmp_path / "out" / "report.html").as_uri())
    assert accessibility_problems(page) == []


def test_a_study_still_collecting_and_departures_from_its_plan_are_marked(open_study, tmp_path):
    study = open_study(participants=6, reference="beta")

    def marks(*options):
        out = command_json("analyze", "trial", *options)
        return out["still_collecting"], len(out["departures"])

    for n in range(5):
        answer(join(study, n))
    assert marks() == (True, 0)
    answer(join(study, 5))
    assert marks() == (False, 0)
    assert marks("--reference", "alpha") == (False, 1)
    command("exclude", "trial", "p0002", "--reason", "Odd comment")
    command("analyze", "trial", "--out", tmp_path)
    html = (tmp_path / "report.html").read_text()
    assert all(
        part in html
        for part in ("STILL COLLECTING", "Excluded p0002: Odd comment", "fixed at launch")
    )
    assert "3 of 6 items" in (tmp_path / "methods.txt").read_text()


def test_the_participants_add_up_after_erasures(open_study, tmp_path):
    study = open_study(participants=9)
    for n in range(6):
        answer(join(study, n), passing=n > 0)
    answer(join(study, "left late"), pages=3)
    join(study, "left at once")
    for who in ("p0001", "p0002"):
        command("erase", "trial", who)
    command("analyze", "trial", "--out", tmp_path / "out")
    methods = (tmp_path / "out" / "methods.txt").read_text()
    assert "We recruited 8 participants" in methods
    assert "left out were 2 (did not finish), 2 (erased on request)." in methods
    assert "by 4 participants" in methods


def test_a_closed_studys_report_says_who_may_yet_finish(open_study):
    study = open_study(participants=9)
    for n in range(4):
        answer(join(study, n))
    late = answer(join(study, "late"), pages=3)
    command("close", "trial")
    assert command("analyze", "trial").startswith("STILL AT WORK: 1 participant,")
    answer(late)
    assert "STILL" not in command("analyze", "trial")


def test_a_draft_is_not_given_a_rehearsal_of_other_candidates(db, study_file):
    command("load_study", study_file())
    command("simulate", "trial")
    assert command_json("analyze", "trial")["simulated"]
    command("load_study", study_file(systems=("gamma", "delta")))
    with pytest.raises(UserError, match="have changed since it was simulated"):
        command("analyze", "trial")


def test_an_id_in_a_reason_becomes_a_pseudonym(open_study):
    study = open_study(participants=9)
    for n in range(5):
        answer(join(study, f"WORKER{n}"))
    command("exclude", "trial", "WORKER1", "--reason", "same answers as WORKER0, in 12 pages")
    (departure,) = command_json("analyze", "trial")["departures"]
    assert departure.endswith("Excluded p0002: same answers as p0001, in 12 pages")
