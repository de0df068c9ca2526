"""What a stored study's report says of how it was run."""

import pytest

from tests.support.helpers import accessibility_problems, answer, command, command_json, join
from tropelab.errors import UserError


def test_simulated_ratings_are_marked_in_every_file(open_study, tmp_path, new_page):
    open_study(participants=8)
    command("simulate", "trial")
    command("analyze", "trial-simulated", "--out", tmp_path / "out")
    for path in (tmp_path / "out").rglob("*.*"):
        assert path.suffix == ".pdf" or "simulated" in path.read_text().lower(), path.name
    (page := new_page()).goto((tmp_path / "out" / "report.html").as_uri())
    assert accessibility_problems(page) == []


def test_a_study_still_collecting_and_departures_from_its_plan_are_marked(
    open_study, tmp_path, blank_figures
):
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
    assert "got 3 of the 6 items" in (tmp_path / "methods.txt").read_text()


def test_the_participants_add_up_after_erasures(open_study, tmp_path, blank_figures):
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


def test_a_closed_studys_report_says_who_may_yet_finish(open_study, blank_figures):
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
