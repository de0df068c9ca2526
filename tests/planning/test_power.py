import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.power import TTestPower

from modelruns.studyfiles import load_study
from tests.support.helpers import SHARED, answer, command, command_json, join, needs_shared
from tests.support.ratings import ranked, save, simulated
from tests.support.studies import criteria, outputs
from tropelab import api
from tropelab.errors import UserError
from tropelab.planning.power import PARAPHRASES, RANKME, STUDY_OF_2019, Question, Spread


def test_with_unlimited_participants_power_is_a_t_tests_over_items():
    expected = TTestPower().power(effect_size=5 / 21.78, nobs=109, alpha=0.05)
    assert Question(STUDY_OF_2019.spread, 5).ceiling(109) == pytest.approx(expected, abs=1e-4)


@given(
    st.floats(0.1, 60),
    st.integers(2, 500),
    st.integers(2, 900),
    st.integers(1, 5),
    st.floats(0, 20),
)
def test_more_of_anything_never_lowers_power(difference, items, people, candidates, between_people):
    question = Question(Spread(20, between_people, 35), difference, candidates)
    power = question.power(items, people)
    assert 0 < power <= 1 + 1e-9
    assume(power > 0.1)  # Below that, it is mostly the test's size, which a tiny design lowers.
    assert min(question.power(items * 2, people), question.power(items, people * 2)) > power - 0.005
    assert (
        Question(question.spread, difference, candidates, comparisons=3).power(items, people)
        <= power + 1e-9
    )


def test_the_smallest_design_just_reaches_the_target_and_is_priced_with_exclusions():
    out = command_json("power", "--items", 30, 109, "--reward", 2, "--excluded", 0.25)
    best, question = out["smallest"], Question(STUDY_OF_2019.spread, 10)
    assert (
        question.power(109, best["participants"] - 1)
        < 0.8
        <= question.power(109, best["participants"])
    )
    assert (best["items"], best["cost"]) == (109, 2 * math.ceil(best["participants"] / 0.75))
    assert out["rows"][0]["participants_needed"] is None


def test_power_prints_a_table_writes_a_plot_and_says_when_only_items_help(tmp_path):
    out = command("power", "--difference", 5, "--items", 50, 109, "--participants", 60, 500)
    assert "With 109 items or fewer, no number of participants reaches 80%" in out
    assert "109 items" in (tmp_path / "power.svg").read_text()


def test_one_candidate_for_each_system_varies_more_between_items():
    spreads = [STUDY_OF_2019.spread_with(n).item for n in (1, 2, 4)]
    assert spreads[:2] == pytest.approx([28.37, 21.78])
    assert 21.78 / math.sqrt(2) < spreads[2] < 21.78


def test_a_pilots_spread_is_recovered(tmp_path):
    path = save(simulated(participants=150, items=150), tmp_path)
    spread = command_json("power", "--ratings", path)["question"]["spread"]
    assert spread == pytest.approx(
        {"item": 6 * 2**0.5, "participant": 3 * 2**0.5, "residual": 10}, rel=0.15
    )


@needs_shared
@pytest.mark.parametrize("candidates", [1, 2])
def test_the_default_is_the_2019_studys_spread(candidates):
    ratings = ["--ratings", SHARED / "metaphor-study" / "ratings.csv"]
    default, fitted = (command_json("power", "--candidates", candidates, *a) for a in ([], ratings))
    assert default["question"]["spread"] == pytest.approx(fitted["question"]["spread"], abs=0.01)
    assert default["excluded"] == pytest.approx(fitted["excluded"])


@pytest.mark.parametrize(
    "options",
    [
        ("--difference", 0),
        ("--difference", "nan"),
        ("--items", 1),
        ("--excluded", 1),
        ("--target", 80),
    ],
)
def test_a_senseless_question_is_refused(options):
    with pytest.raises(UserError, match=r"must be|needs at least"):
        command("power", *options)


def test_a_pilot_that_cannot_show_the_variation_between_items_is_refused(tmp_path):
    table = simulated(ranks=1).drop_duplicates(["item", "system"])
    with pytest.raises(UserError, match="cannot show how the difference varies between items"):
        command("power", "--ratings", save(table, tmp_path))


def test_a_small_pilot_says_so_and_the_difference_follows_its_scale(tmp_path):
    table = simulated(participants=6, items=12)
    path = save(table.assign(rating=1 + table["rating"] / 25), tmp_path)
    out = command_json("power", "--ratings", path, "--scale", 1, 5)
    assert out["question"]["difference"] == pytest.approx(0.4)
    assert "The pilot is small" in " ".join(out["notes"])
    with pytest.raises(UserError, match="need --ratings"):
        command("power", "--scale", 1, 7)


def one_output_each(items, systems):
    return [f"phrase {n},{system},by {system}" for n in range(items) for system in systems]


def test_a_draft_is_planned_from_its_own_design(db, study_file):
    outputs = one_output_each(100, "abc")
    keys = {"participants": 30, "items_per_participant": 10, "reward": 2.5, "checks": []}
    load_study(study_file(items=100, candidates=outputs, **keys))
    command("simulate", "trial", "--participants", 4)  # Simulated ratings are no pilot.
    out = command_json("power", "trial")
    expected = Question(STUDY_OF_2019.spread_with(1), 10, 1, 10, comparisons=3).power(100, 30)
    assert out["own"] == pytest.approx(
        {"items": 100, "participants": 30, "recruited": 30, "cost": 75, "power": expected}
    )
    assert (out["source"], 0.4 < expected < 0.6) == ("the 2019 study", True)
    assert command_json("power", "trial", "--comparisons", 1)["own"]["power"] > expected + 0.1


def test_the_plan_follows_the_pair_with_the_fewest_items_in_common(db, study_file):
    outputs = one_output_each(40, "ab") + one_output_each(10, "c")
    load_study(study_file(items=40, candidates=outputs, items_per_participant=8))
    out = command_json("power", "trial")
    assert (out["own"]["items"], out["question"]["items_per_participant"]) == (10, 2)
    assert out["excluded"] == pytest.approx(39 / 99)  # It has the 2019 study's check.


def test_a_running_study_is_its_own_pilot(open_study):
    study = open_study(participants=30, items=12, items_per_participant=6)
    for n in range(12):
        answer(join(study, n), passing=n >= 3)
    out = command_json("power", "trial")
    assert (out["source"], out["excluded"]) == ("A trial", 0.25)


def test_two_or_three_raters_are_not_promised_more_than_the_fit_can_give():
    """Refitting such studies finds the difference in about 35% and 65% of them."""
    question = Question(Spread(4, 1, 10), 8, 1, 20)
    assert [question.power(20, 2), question.power(20, 3)] == pytest.approx([0.35, 0.65], abs=0.07)


def test_the_plan_says_when_many_candidates_cannot_differ(db, study_file):
    outputs = [row.replace("by b", "by a") for row in one_output_each(9, "ab")]
    load_study(study_file(items=10, candidates=[*outputs, "phrase 9,a,x", "phrase 9,b,y"]))
    assert (
        "90% of the candidates are proposed by several"
        in command_json("power", "trial")["notes"][1]
    )


@needs_shared
def test_the_defaults_for_scales_and_choices_are_the_public_datas_spreads():
    scale = api.power(
        SHARED / "rankme" / "ratings.csv", column={"rating": "informativeness"}, response="scale"
    )
    pairs = api.power(SHARED / "paraphrase-pairs" / "choices.csv")
    for fitted, default in ((scale, RANKME), (pairs, PARAPHRASES)):
        assert vars(fitted.spread) == pytest.approx(vars(default.spread), abs=0.01)
    assert pairs.question.pages.response == "pair"


def test_a_page_is_worth_more_the_more_it_asks():
    def power(response, **keys):
        return (
            api.power(
                response=response, systems=5, items=60, participants=20, difference=15, **keys
            )
            .rows[0]
            .power[0]
        )

    assert (
        power("pair")
        < power("ranking", systems_per_page=3)
        < power("best_worst")
        < power("ranking")
    )
    assert (
        power("slider", systems_per_page=1) < power("slider", systems_per_page=3) < power("slider")
    )


def test_a_pilot_of_choices_is_known_by_its_pages_and_plans_only_choices():
    table = ranked(simulated(systems=4, participants=40))
    plan = api.power(table)
    assert (plan.question.pages.response, plan.question.comparisons) == ("ranking", 6)
    assert "wins 60% of its pairs" in str(plan)
    with pytest.raises(UserError, match="the pilot has choices, and the plan is for ratings"):
        api.power(table, response="slider")


def test_each_criterion_is_planned_on_its_own_scale_and_all_are_adjusted_for(db, study_file):
    load_study(study_file(criteria("scale", "pair"), **outputs(20, 3)))
    scale, pair = (
        command_json("power", "trial", "--criterion", c)["question"] for c in ("scale", "pair")
    )
    assert (scale["difference"], pair["difference"], pair["comparisons"]) == (0.4, 10, 6)
    assert scale["spread"]["item"] == pytest.approx(RANKME.spread.item * 4 / 5)
