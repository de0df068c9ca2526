import pytest

from tests.helpers import answer, command, command_json, exported, join
from tropelab.errors import UserError
from tropelab.survey.models import Study


def test_simulated_participants_take_a_copy_and_are_marked(open_study, client):
    study = open_study(participants=8)
    command("simulate", "trial")
    assert not study.visits.exists()
    rows = exported("trial")
    assert {(r["simulated"], r["participant"][:9]) for r in rows} == {("true", "simulated")}
    assert command_json("analyze", "trial")["simulated"]
    assert client.get("/s/trial-simulated/").status_code == 404


def test_real_ratings_are_never_joined_by_simulated_ones(open_study, tmp_path):
    study = open_study()
    command("simulate", "trial")
    answer(join(study))
    assert {r["participant"] for r in exported("trial")} == {"p0001"}
    (tmp_path / "both.csv").write_text(
        command("export", "trial") + command("export", "trial-simulated")
    )
    with pytest.raises(UserError, match="simulated and real ratings are mixed"):
        command("analyze", "--ratings", tmp_path / "both.csv")


def test_a_draft_can_be_rehearsed_and_a_planted_effect_is_found(db, study_file):
    command("load_study", study_file(items=30, participants=20, items_per_participant=10))
    command("simulate", "trial", "--effect", 30)
    (contrast,) = command_json("analyze", "trial-simulated")["analyses"][0]["contrasts"]
    assert (contrast["system"], contrast["reference"]) == ("beta", "alpha")
    assert 15 < contrast["estimate"] < 35
    assert Study.objects.get(slug="trial").is_draft


def test_the_same_seed_gives_the_same_ratings(open_study):
    open_study()
    runs = []
    for seed in (1, 2, 1):
        command("simulate", "trial", "--seed", seed)
        runs.append([(r["item"], r["candidate"], r["rating"]) for r in exported("trial")])
    assert runs[0] == runs[2] != runs[1]
