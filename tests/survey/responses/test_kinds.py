"""What every kind of response does, without a browser."""

import pytest

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.printout import printed
from survey.exports.participants import pages_of
from survey.models import Answer, Visit
from survey.responses import kinds
from survey.taking.preview import preview_path
from tests.support.helpers import answer, command, command_json, consent, exported, join
from tests.support.studies import criteria, outputs
from tropelab.errors import UserError

TWO = "accept = { good = 1, poor = 2 }"
THREE = "accept = { good = 1, middling = [1, 3], poor = 3 }"
# For each kind: a check, a form for two candidates, and forms that are no answer.
KINDS = {
    "slider": ("accept = { good = [60, 100] }", {"r1": 0, "r2": 100}, [{"r1": 101}, {"r2": ""}]),
    "scale": ("accept = { good = [4, 5] }", {"r1": 1, "r2": 5}, [{"r1": 0}, {"r2": 6}, {"r1": ""}]),
    "pair": (TWO, {"r1": 2}, [{"r1": 3}, {"r1": ""}]),
    "ranking": (THREE, {"r1": 2, "r1-1": 1}, [{"r1": 1}, {"r1-1": ""}, {"r1": 3}]),
    "best_worst": (THREE, {"r1": 2, "r1-1": 1}, [{"r1": 1}, {"r1": ""}, {"r1": 3}]),
    "text": ('answers = ["angry"]', {"r1": "=1+1\r\nok"}, [{"r1": " "}, {"r1": "x" * 5001}]),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def test_these_are_all_the_kinds():
    assert set(KINDS) == set(kinds())


def with_example(kind, table="checks"):
    return f'{criteria(kind)}[[{table}]]\nitem = "an example"\n{KINDS[kind][0]}'


@every_kind
def test_a_page_is_stored_whole_or_not_at_all(client, open_study, kind):
    _, whole, spoilers = KINDS[kind]
    open_study(criteria(kind), **outputs(3, 2))
    client.post(link := consent(client, "/s/trial/"), {"step": 0})
    blank = client.get(link).text
    assert ("checked" in blank, "s0" in blank, "s1" in blank) == (False, False, False)
    for spoiler in spoilers:
        assert client.post(link, {"step": 1} | whole | spoiler).status_code == 400
    assert not Answer.objects.exists()
    assert client.post(link, {"step": 1} | whole).status_code == 303
    stored = [each.text or each.value for each in Answer.objects.order_by("position")]
    expected = {"slider": [0, 100], "scale": [1, 5], "text": ["=1+1\nok"]}
    assert stored == expected.get(kind, [2, 1])
    assert len(pages_of(Visit.objects.get())[1][2]) == len(stored)


@every_kind
def test_a_check_excludes_those_who_fail_it(open_study, kind):
    study = open_study(with_example(kind), **outputs(3, 3))
    answer(join(study, "careful"))
    answer(join(study, "careless"), passing=False)
    reasons = [row["exclusion_reason"] for row in exported("trial", "--participants")]
    assert reasons == ["", "failed a check"]


@pytest.mark.parametrize(
    ("kind", "check", "problem"),
    [
        ("scale", "accept = { good = [51, 100] }", "cannot be passed"),
        ("pair", "accept = { good = 1, poor = 1 }", "cannot be passed"),
        ("pair", THREE, "needs 2 candidates to show for .*, and has 3"),
        ("ranking", "accept = { a = [1, 2], b = [1, 2], c = [1, 2] }", "cannot be passed"),
        ("text", TWO, "needs accepted words"),
    ],
)
def test_a_check_that_does_not_suit_its_criterion_stops_the_launch(
    open_study, kind, check, problem
):
    with pytest.raises(UserError, match=problem):
        open_study(f'{criteria(kind)}[[checks]]\nitem = "x"\n{check}', **outputs(3, 3))


def test_a_check_judges_only_the_criterion_that_it_names(client, open_study):
    check = '[[checks]]\nitem = "x"\ncriterion = "Scale"\naccept = { good = 5 }'
    study = open_study(criteria("slider", "scale") + check, **outputs(3, 2))
    for name, point in (("right", 5), ("wrong", 4)):
        visit = answer(join(study, name), pages=1)
        client.post(f"/s/trial/v/{visit.token}/", {"step": 1, "r1": 0, "r2": point})
        visit.refresh_from_db()
        assert answer(visit).passed_check == (name == "right")


def test_a_typed_practice_answer_must_hold_an_accepted_word(client, open_study):
    open_study(with_example("text", "practice"), **outputs(3, 2))
    client.post(link := consent(client, "/s/trial/"), {"step": 0})
    assert "not the answer that we" in client.post(link, {"step": 1, "r1": "hangry"}).text
    assert client.post(link, {"step": 1, "r1": "Very ANGRY."}).status_code == 303


@every_kind
def test_giving_one_answer_throughout_is_flagged(open_study, kind):
    study = open_study(criteria(kind), **outputs(9, 2), items_per_participant=9)
    assert "straight-lining" in answer(join(study, "same"), value=0).flags
    varied = join(study, "varied")
    for page in range(10):
        answer(varied, value=-(page % 2), pages=1)
    assert "straight-lining" not in varied.flags


@every_kind
def test_it_can_be_previewed_printed_and_simulated(client, db, study_file, kind):
    study = load_study(study_file(with_example(kind), **outputs(3, 3), participants=12))
    assert (review_study(study).obstacles, review_study(study).warnings) == ([], [])
    assert f"Your {kind}?" in client.post(preview_path(study) + "?person=1", {"step": 0}).text
    assert f"They answer “Your {kind}?”" in printed(study)
    command("simulate", "trial", "--failing", 0.5)
    reasons = {row["exclusion_reason"] for row in exported("trial", "--participants")}
    assert {"", "failed a check"} <= reasons
    table = kinds()[kind].about.value
    rows = exported("trial", *([] if table == "ratings" else [f"--{table}"]))
    assert {(row["criterion"], row["simulated"]) for row in rows} == {(kind, "true")}


def test_a_ranking_gives_every_pair_and_best_worst_only_those_that_it_decides(client, open_study):
    open_study(criteria("ranking", "best_worst"), **outputs(3, 4))
    client.post(link := consent(client, "/s/trial/"), {"step": 0})
    form = {"r1": 3, "r1-1": 1, "r1-2": 4, "r1-3": 2, "r2": 4, "r2-1": 1}
    client.post(link, {"step": 1} | form)
    found = {"ranking": {}, "best_worst": {}}
    for row in exported("trial", "--choices"):
        side = "first" if row["choice"] == row["first"] else "second"
        pair = row["first_position"] + row["second_position"]
        found[row["criterion"]][pair] = row[f"{side}_position"]
    assert found["ranking"] == {"12": "2", "13": "1", "14": "4", "23": "2", "24": "2", "34": "4"}
    assert found["best_worst"] == {"12": "2", "13": "3", "14": "4", "24": "4", "34": "4"}


def test_each_criterion_is_analysed_on_its_own_scale(db, study_file):
    keys = outputs(8, 2) | {"participants": 12, "items_per_participant": 6}
    load_study(study_file(criteria("slider", "scale", "pair"), **keys))
    command("simulate", "trial", "--effect", 40)
    found = command_json("analyze", "trial")
    main = {each["criterion"]: each["contrasts"][0]["difference"] for each in found["analyses"]}
    assert (25 < main["slider"] < 55, 1 < main["scale"] < 2.2) == (True, True)
    assert 15 < main["pair"] < 45


@pytest.mark.parametrize(
    ("tables", "keys", "problem"),
    [
        (criteria("likert"), {}, 'criteria.1: there is no response "likert"'),
        (criteria("scale", scale=""), {}, "needs its number of points"),
        (criteria("scale", scale="points = 12"), {}, "criteria.1.points"),
        (criteria("scale", scale='points = 3\nlabels = ["a", "b"]'), {}, "3 points, but 2 labels"),
        (criteria("slider", slider="points = 5"), {}, "criteria.1.points: this key is unknown"),
        (criteria("pair", "pair"), {}, "a name of its own"),
        (criteria("pair"), {"systems_per_page": 3}, "needs 2 systems on a page"),
        (criteria("ranking"), {"systems_per_page": 1}, "needs 2 to 10 systems"),
    ],
)
def test_criteria_that_make_no_sense_are_explained(db, study_file, tables, keys, problem):
    with pytest.raises(UserError, match=problem):
        load_study(study_file(tables, **outputs(3, 3), **keys))


@pytest.mark.parametrize(
    ("check", "warning"),
    [
        ("accept = { good = [0, 100] }", "nobody can fail it"),
        ("accept = { good = 5 }\namong_items = true", "that number of candidates"),
    ],
)
def test_a_check_that_tests_nothing_or_stands_out_gets_a_warning(db, study_file, check, warning):
    study = load_study(
        study_file(f'{criteria("scale")}[[checks]]\nitem = "x"\n{check}', **outputs(3, 3))
    )
    assert warning in " ".join(review_study(study).warnings)
