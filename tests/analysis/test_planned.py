"""A stored study of every kind: what it plans, and what its report and registration say."""

from pathlib import Path

import pytest

from analysis.models import Report
from modelruns.studyfiles import load_study
from survey.models import Study
from tests.support.forms import page, submit
from tests.support.helpers import answer, command, command_json, join
from tests.support.studies import criteria, launched
from tropelab.errors import UserError

pytestmark = pytest.mark.usefixtures("db", "blank_figures")
PLAN = '[analysis]\ncovariate = "length"\nby = "genre"\nmargin = { scale = 1, ranking = 20 }\n'


@pytest.fixture
def with_columns(study_file, tmp_path):
    def write(tables):
        path = study_file(tables, items=12, items_per_participant=8, participants=14, preset="none")
        items = [f"phrase {n},{'news' if n % 2 else 'poem'}" for n in range(12)]
        rows = [f"phrase {n},{s},{s} {n},{(n + 3) * ord(s) % 11}" for n in range(12) for s in "abc"]
        (tmp_path / "items.txt").write_text("\n".join(["item,genre", *items]))
        (tmp_path / "words.csv").write_text("\n".join(["item,system,candidate,length", *rows]))
        return load_study(path)

    return write


def test_every_kind_is_analysed_as_planned_and_as_its_export_is(with_columns):
    with_columns(criteria("scale", "ranking", "text") + PLAN)
    command("simulate", "trial", "--effect", 25)
    out = command_json("analyze", "trial", "--out", "out")
    mains = [analysis for analysis in out["analyses"] if analysis["name"] == "combined"]
    assert [main["response"] for main in mains] == ["scale", "pair"]
    assert [main["contrasts"][0]["margin"] for main in mains] == [1, 20]
    assert (out["unplanned"], len(out["texts"][0]["items"]), len(out["interactions"])) == (
        False,
        12,
        4,
    )
    for main, table, *more in zip(
        mains, ([], ["--choices"]), (["--response=scale"], []), strict=True
    ):
        command("export", "trial", *table, "--out", name := f"export{''.join(table)}.csv")
        again = command_json("analyze", "--ratings", name, "--covariate", "length", *more[0])
        ours, theirs = (each["contrasts"][0] for each in (main, again["analyses"][0]))
        assert ("length" in ours["formula"], ours["p"]) == (
            True,
            pytest.approx(theirs["p"], rel=1e-3),
        )
    other = command("analyze", "trial", "--covariate", "", "--contrasts", "reference")
    assert "UNPLANNED ANALYSIS" in other
    assert "covariate: none, where the plan said length" in " ".join(other.split())


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('covariate = "width"', 'no column "width"'),
        ('metric = "genre"', "is not a number"),
        ('by = "length"', "differs between the sides"),
        ('by = "seconds"', "will not have 2 to 20 fixed values"),
        ('metric = "trial"', "no score of the candidates"),
        ("margin = 1", "each needs its own margin"),
    ],
)
def test_a_plan_that_could_not_be_carried_out_stops_the_launch(with_columns, plan, message):
    with_columns(criteria("scale", "ranking") + f"[analysis]\n{plan}")
    with pytest.raises(UserError, match=message):
        command("launch", "trial")


def test_one_document_holds_the_design_size_exclusions_and_analysis(with_columns):
    with_columns(criteria("scale", "ranking", "text") + PLAN)
    command("preregister", "trial")
    text = Path("trial-preregistration.html").read_text()
    parts = [
        "14 usable participants",
        "wins 60% of its pairs",
        "did not finish",
        "cumulative logit",
    ]
    parts += ["over 6 pairs", "will be covariates: length", "1 for scale", "phrase 11"]
    assert [part for part in parts if part not in text] == []


def test_the_dashboard_plans_the_same_and_marks_a_change(client, with_columns, admin_user):
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    with_columns(criteria("scale"))
    assert "a number above 0" in submit(client, page("analysis"), analysis__margin="x").text
    submit(client, page("analysis"), analysis__margin="0.5", analysis__by="genre")
    planned = Study.objects.get().design.analysis
    assert (planned.margin, planned.by) == (0.5, "genre")
    assert "within each level of genre" in client.get(page("preregistration")).text
    client.post(page("results") + "analyze/", {"rehearse": "", "by": "", "margin": "0.5"})
    assert Report.objects.get().reading["asked"] == {"by": "", "margin": ["0.5"]}


def test_the_methods_give_the_wording_pay_time_and_what_people_said_of_themselves(open_study):
    question = '[[questions]]\nname = "native"\ntext = "Native?"\nchoices = ["Yes", "No"]'
    study = open_study(question, participants=5, reward=1.5, currency="GBP")
    for n in range(5):
        answer(join(study, n), answers={"answer_native": "0" if n else "1"})
    command("analyze", "trial", "--out", "out")
    methods = Path("out", "methods.txt").read_text()
    parts = [
        "They answered “",
        "The reward was 1.50 GBP",
        "took a median of",
        "“Native?”, the usable participants answered “Yes” (4), “No” (1).",
    ]
    assert [part for part in parts if part not in methods] == []


def test_only_the_departures_in_force_are_named(open_study):
    study = open_study(participants=8)
    for n in range(8):
        answer(join(study, n))
    for n in range(1, 7):
        command("exclude", "trial", f"p000{n}", "--reason", "Too soon")
        command("exclude", "trial", f"p000{n}", "--restore", "--reason", "A mistake")
    command("enlarge", "trial", 9)
    command("enlarge", "trial", 12)
    command("exclude", "trial", "p0008", "--reason", "Odd comment")
    departures = [each[12:] for each in command_json("analyze", "trial")["departures"]]
    assert departures == ["Enlarged from 8 to 12 participants", "Excluded p0008: Odd comment"]


def test_what_participants_type_cannot_cost_the_planned_report(open_study):
    age = '[[questions]]\nname = "age"\ntext = "Age?"\nrequired = false\n'
    tongue = '[[questions]]\nname = "native"\ntext = "Native?"\nchoices = ["Yes", "No"]\n'
    plan = '[analysis]\ncovariate = "answer_age"\nby = "answer_native"'
    study = open_study(age + tongue + plan, participants=6)
    for n, typed in enumerate(["31", "45", "", "no comment", "22", "60"]):
        answer(join(study, n), answers={"answer_age": typed, "answer_native": "0"})
    out = command_json("analyze", "trial")
    assert (out["analyses"][0]["participants"], "answer_age" in out["analyses"][0]["formula"]) == (
        6,
        True,
    )
    assert "For 2 participants who gave no number" in out["notes"][0]
    assert "impossible" in out["departures"][0]
    command("enlarge", "trial", 9)
    command("preregister", "trial")
    assert "Enlarged from 6 to 9" in Path("trial-preregistration.html").read_text()


def test_the_plan_counts_a_text_in_several_contexts_once_and_takes_a_criterions_own_answers(
    study_file, tmp_path
):
    keys = {"items_per_participant": 6, "participants": 8, "preset": "none"}
    path = study_file(criteria("slider", "scale"), **keys)
    rows = [f"phrase {n},{word} phrase {n}.,{n}" for n in range(6) for word in ("A", "No")]
    (tmp_path / "items.txt").write_text("\n".join(["item,context,group", *rows]))
    study = launched(path)
    assert "With 6 items" in " ".join(command("power", "trial").split())
    for number in range(8):
        answer(join(study, number))
    assert "were not used" not in " ".join(command("power", "trial", "--criterion=scale").split())
