"""The small examples of Cohn-Gordon and Bergen (2019)."""

import pytest
import torch

from tests.support.helpers import ROOT, command, command_json, exported
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.metaphor.illustration.pictures import ANIMALS
from tropelab.systems.metaphor.illustration.plane import grid
from tropelab.systems.metaphor.integral import listener
from tropelab.systems.metaphor.phrases import Metaphor

SHARK = ROOT / "tropelab" / "examples" / "shark"


def read(states, phrase="John is a shark"):
    (result,) = command_json("interpret", phrase, "--model", "discrete", "--states", states)[
        "results"
    ]
    return {best["word"]: best["score"] for best in result["candidates"]}


def test_a_shark_who_is_surely_not_aquatic_is_vicious():
    # Only "shark" can be said, so a feature is as likely as the prior that John has it.
    assert read(SHARK / "shark.csv") == pytest.approx({"vicious": 50 / 52, "aquatic": 2 / 52})
    model = api.load_model("discrete", states=SHARK / "shark.csv")
    states = model.posterior(Metaphor.read("John is a shark")).sum(dim=-1)
    vicious, aquatic = (states @ model.worlds[""].has).tolist()
    assert (vicious, aquatic) == pytest.approx((51 / 52, 3 / 52))


def test_beside_the_dolphin_a_shark_is_more_vicious_than_quick():
    # "Dolphin" says quick and aquatic equally well, which halves them.
    expected = {"vicious": 100 / 152, "quick": 50 / 152, "aquatic": 2 / 152}
    assert read(SHARK / "shark-and-dolphin.csv") == pytest.approx(expected)
    model = api.load_model("discrete", states=SHARK / "shark-and-dolphin.csv")
    best = api.interpret(model, "John is a dolphin")[0].candidates[0]
    assert (best.word, best.shift) == ("vicious", pytest.approx(-0.5))


def test_each_target_may_have_its_own_states(tmp_path):
    rows = (
        "temper;fiery, hot;1;1;1\ntemper;;9;1;0\ntemper;;0,5;0;1\nSoup;fiery;1;1;1\nsoup;;9;0;1\n"
    )
    (tmp_path / "states.csv").write_text("Target;Words;Prior;intense;warm\n" + rows)
    assert next(iter(read(tmp_path / "states.csv", "fiery temper"))) == "intense"
    assert next(iter(read(tmp_path / "states.csv", "fiery soup"))) == "warm"
    model = api.load_model("discrete", states=tmp_path / "states.csv")
    problems = [reading.problem for reading in api.interpret(model, ["fiery tea", "icy soup"])]
    assert problems == [
        'the table has no states for "tea"',
        '"icy" is true of no possible state in the table',
    ]


def test_a_bad_table_of_states_is_explained(tmp_path):
    (tmp_path / "states.csv").write_text("words,vicious\nshark,rather\n")
    with pytest.raises(UserError, match="row 2, column vicious"):
        read(tmp_path / "states.csv")
    with pytest.raises(UserError, match="states: this key is required"):
        api.load_model("discrete")


@pytest.mark.django_db(transaction=True)
def test_discrete_runs_from_a_study_file(study_file):
    table = f'[systems.table]\nmodel = "discrete"\nstates = "{SHARK / "shark.csv"}"'
    command("load_study", study_file(table, ["John is a shark"], systems=()))
    command("generate", "trial")
    assert [r["candidate"] for r in exported("trial", "--candidates")] == ["vicious", "aquatic"]


@pytest.mark.parametrize(("word", "narrower"), [("fish", 0), ("shark", 1)])
def test_figure_4_narrows_one_dimension_and_agrees_with_l1(word, narrower):
    states = grid(-3, 3, 301)
    joint = ANIMALS.pragmatic_listener(states, word)
    belief = joint.sum(dim=-1)
    variances = belief @ (states - belief @ states) ** 2
    assert variances.argmin() == narrower

    points = [ANIMALS.utterances[w] for w in sorted(ANIMALS.utterances, key=lambda w: w != word)]
    logs, shifts = listener(torch.tensor(points).double().T, ANIMALS.sigma1, ANIMALS.sigma2)
    assert joint.sum(dim=0) == pytest.approx(logs.softmax(dim=0), rel=1e-4)
    assert (joint * states).sum(dim=0) / joint.sum(dim=0) == pytest.approx(shifts, abs=1e-4)


def test_figure_1_moves_the_belief_as_equation_10_says():
    states = grid(-3, 3, 301)
    share = ANIMALS.sigma1**2 / (ANIMALS.sigma1**2 + ANIMALS.sigma2**2)
    mean = ANIMALS.literal_listener(states, "shark") @ states
    assert mean.tolist() == pytest.approx([share * x for x in ANIMALS.utterances["shark"]])


def test_illustrate_writes_the_three_pictures(tmp_path):
    command("illustrate", "--out", tmp_path)
    assert len(list(tmp_path.glob("*.svg"))) == 3
    assert "The man is a fish" in (tmp_path / "pragmatic-listener.svg").read_text()
