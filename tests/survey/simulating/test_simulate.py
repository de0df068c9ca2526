import time

import numpy as np
import pytest

from survey.models import Study, Visit
from survey.simulating.planting import shifts
from tests.support.helpers import answer, command, command_json, exported, join
from tests.support.network import wait_until
from tropelab.errors import UserError


def test_simulated_participants_take_a_copy_and_are_marked(open_study, client):
    study = open_study(participants=8)
    command("simulate", "trial")
    assert not study.visits.exists()
    rows = exported("trial-simulated")
    assert {(r["simulated"], r["participant"][:9]) for r in rows} == {("true", "simulated")}
    assert command_json("analyze", "trial-simulated")["simulated"]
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
    assert 22 < contrast["estimate"] < 38
    assert Study.objects.get(slug="trial").is_draft


def test_the_same_seed_gives_the_same_ratings(open_study):
    open_study()
    runs = []
    for seed in (1, 2, 1):
        command("simulate", "trial", "--seed", seed)
        runs.append([(r["item"], r["candidate"], r["rating"]) for r in exported("trial-simulated")])
    assert runs[0] == runs[2] != runs[1]


@pytest.mark.parametrize("name", ["export", "analyze"])
def test_a_launched_study_never_hands_over_simulated_ratings(open_study, name):
    join(open_study())
    command("simulate", "trial")
    with pytest.raises(UserError, match="no ratings yet; for the simulated ones, name trial-simul"):
        command(name, "trial")
    assert [row["participant"] for row in exported("trial", "--participants")] == ["p0001"]


def test_a_draft_hands_over_its_rehearsal_and_says_so(db, study_file, capsys):
    command("load_study", study_file())
    command("simulate", "trial")
    assert {row["simulated"] for row in exported("trial")} == {"true"}
    assert "SIMULATED: they come from trial-simulated" in capsys.readouterr().err


@pytest.mark.parametrize("effect", [20, -20, 45])
@pytest.mark.parametrize("sliders", ["a b", "a a b b c", "a b ab", "a b c ab bc", "a bc"])
def test_the_planted_effect_is_the_expected_difference_after_clipping(sliders, effect):
    kinds = [frozenset(systems) for systems in sliders.split()]
    shift = shifts([kinds], "a", effect, 41)
    noise = np.random.default_rng(0).normal(50, 41, 400_000)

    def mean(system):
        return np.mean([np.clip(noise + shift[kind], 0, 100) for kind in kinds if system in kind])

    for system in set(sliders) - {"a", " "}:
        assert mean(system) - mean("a") == pytest.approx(effect, abs=0.15)


def test_the_analysis_finds_the_planted_effect_although_candidates_are_shared(db, study_file):
    words = [
        f"phrase {n},{system},{word}"
        for n in range(600)
        for system in "ab"
        for word in ("shared", f"{system}'s own")
    ]
    keys = {"participants": 24, "items_per_participant": 50}
    command("load_study", study_file(items=600, candidates=words, **keys))
    command("simulate", "trial", "--effect", 20, "--failing", 0, "--dropping", 0)
    (contrast,) = command_json("analyze", "trial-simulated")["analyses"][0]["contrasts"]
    assert contrast["estimate"] == pytest.approx(20, abs=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a,x", "b,x"], "share too many candidates with a"),
        (["a,x", "a,y", "b,x", "b,z"], "49 points either way"),
        (["a,x"], "from a and from another system"),
    ],
)
def test_an_effect_out_of_reach_is_refused_and_the_earlier_copy_stays(open_study, words, message):
    open_study(items=["i"], candidates=[f"i,{word}" for word in words], items_per_participant=1)
    command("simulate", "trial")
    before = exported("trial-simulated")
    with pytest.raises(UserError, match=message):
        command("simulate", "trial", "--effect", 50)
    assert exported("trial-simulated") == before


def test_live_participants_get_their_turn_during_a_large_simulation(open_study, start):
    study = open_study(participants=100, items=12, items_per_participant=12)
    simulation = start("simulate", "trial", "--participants", 5000)
    wait_until(Visit.objects.exists)
    for name in range(10):
        began = time.monotonic()
        join(study, name)
        assert time.monotonic() - began < 2
        time.sleep(0.1)
    assert simulation.poll() is None
