"""Tropelab from Python, with a path or a DataFrame, gives what the commands give."""

import json
import math
import subprocess
import sys
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import ROOT, command, command_json, environment, flags
from tests.support.ratings import save, simulated
from tropelab import api

MARKUP = "<b>x&y</b>"
ITEMS = [f"n{k} is a n{k + 20}" for k in range(6)]
RATINGS = simulated(ranks=1, participants=12, items=10, each=6, effect=20)
# Two people rate four words for each item.
WORD_RATINGS = pd.DataFrame(
    [
        (person, item, f"sys{k % 2}", f"a{4 * n + k}", (37 * n + 23 * k + 5 * person) % 101)
        for person in (1, 2)
        for n, item in enumerate(ITEMS)
        for k in range(4)
    ],
    columns=["participant", "item", "system", "candidate", "rating"],
)


@pytest.fixture(params=["path", "DataFrame"])
def given(request, tmp_path):
    """Saves a table as ratings.csv, and gives it as the API is to be given it."""

    def given(table):
        path = save(table, tmp_path)
        return path if request.param == "path" else table

    return given


@pytest.fixture(scope="module")
def l1(toy):
    return api.load_model("l1", utterances=5, **toy)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_analyze_gives_the_commands_json_and_words(given, blank_figures):
    report = api.analyze(given(RATINGS), reference="sys1")
    options = ["--ratings", "ratings.csv", "--reference", "sys1"]
    assert report.to_dict() == command_json("analyze", *options)
    assert command("analyze", *options).startswith(str(report))
    (contrast,) = report.to_dict()["analyses"][0]["contrasts"]
    assert report.table["estimate"].tolist() == pytest.approx([contrast["estimate"]])


def test_a_saved_report_is_the_commands(tmp_path):
    path = save(RATINGS, tmp_path)
    command("analyze", "--ratings", path, "--out", "command")
    theirs = files_in("command")
    assert {"report.html", "figures/estimates.pdf"} <= set(theirs)
    assert files_in(api.analyze(path).save("path")) == theirs
    ours = files_in(api.analyze(RATINGS).save("frame"))
    assert set(ours) == set(theirs)
    assert {name for name in ours if ours[name] != theirs[name]} <= {"report.html", "results.json"}


def test_a_report_shows_its_finding_and_escapes_users_text():
    report = api.analyze(RATINGS.replace({"sys1": MARKUP}))
    (finding,) = report.findings
    assert f"lower than {MARKUP}" in finding
    assert finding in " ".join(str(report).split())
    assert escape(finding) in report._repr_html_()
    assert "<b>" not in report._repr_html_()


def test_a_named_index_is_a_column():
    expected = api.analyze(RATINGS).to_dict()["analyses"]
    for names in ("participant", ["participant", "item"]):
        assert api.analyze(RATINGS.set_index(names)).to_dict()["analyses"] == expected


@pytest.mark.parametrize("kind", ["float64", "Int64", "object"])
def test_a_missing_rating_is_left_out_and_counted(kind):
    holed = RATINGS.assign(rating=RATINGS["rating"].mask(RATINGS.index < 3).astype(kind))
    report = api.analyze(holed)
    assert report.to_dict()["analyses"] == api.analyze(RATINGS[3:]).to_dict()["analyses"]
    assert "Empty ratings, left out: 3." in report.notes


def test_a_missing_name_is_refused_by_its_row():
    with pytest.raises(api.UserError, match="DataFrame, row 4, column system: the cell is empty"):
        api.analyze(RATINGS.assign(system=RATINGS["system"].mask(RATINGS.index == 4)))


def test_power_gives_the_commands_json_for_a_pilot(given):
    ours = api.power(given(RATINGS), difference=8, items=[20, 40], participants=30).to_dict()
    options = ["--difference", 8, "--items", 20, 40, "--participants", 30]
    theirs = command_json("power", "--ratings", "ratings.csv", *options)
    assert ours == theirs | {"source": ours["source"]}


def test_power_without_a_pilot_gives_the_commands_json_words_and_plot():
    plan = api.power()
    assert plan.to_dict() == command_json("power")
    assert command("power", "--out", "theirs.svg").strip() == str(plan)
    assert plan.save("ours.svg").read_bytes() == Path("theirs.svg").read_bytes()
    assert "The cheapest design with 80% power" in plan._repr_html_()


def test_a_plan_escapes_its_pilots_name(tmp_path):
    plan = api.power(save(RATINGS, tmp_path).rename("<b>.csv"))
    assert "<b>.csv" in str(plan)
    assert "&lt;b&gt;.csv" in plan._repr_html_()


@pytest.mark.parametrize("name", ["l1", "baseline"])
def test_scores_rank_words_as_interpret_does(given, toy, name):
    model = api.load_model(name, **toy)
    (reading,) = api.interpret(model, "a1 n1", top=8)
    words, shown = zip(*((best.word, best.score) for best in reading.candidates), strict=True)
    table = api.score(
        model, given(pd.DataFrame({"item": "a1 n1", "candidate": sorted(words)}))
    ).table
    assert table["candidate"].tolist() == sorted(words)
    ranked = table.sort_values("score", ascending=False)
    assert tuple(ranked["candidate"]) == words
    expected = np.log(shown) if name == "l1" else shown  # A log probability, up to a constant.
    assert np.diff(ranked["score"]) == pytest.approx(np.diff(expected), abs=1e-6)


def test_a_score_does_not_depend_on_what_else_is_scored(l1):
    table = WORD_RATINGS[:14]  # Its last item has fewer words.
    alone = [api.score(l1, table[n : n + 1]).table["score"].item() for n in range(len(table))]
    assert api.score(l1, table).table["score"].tolist() == pytest.approx(alone, rel=1e-6)


def test_a_row_that_cannot_be_scored_keeps_its_place_and_says_why(given, l1):
    table = pd.DataFrame({"text": ["a1 n1"] * 3 + [MARKUP], "word": ["a2", None, MARKUP, "a2"]})
    scored = api.score(l1, given(table), column={"item": "text", "candidate": "word"})
    assert [math.isnan(score) for score in scored.table["score"]] == [False, True, True, True]
    fine, empty, unknown, unreadable = (row["problem"] for row in scored.to_dict()["results"])
    assert (fine, empty) == (None, "the candidate is empty")
    assert unknown == f'the model cannot score "{MARKUP}"'
    assert "target and source" in unreadable
    assert all(
        "l1 scored 1 of 4 candidates" in text for text in (str(scored), scored._repr_html_())
    )
    assert escape(MARKUP) in scored._repr_html_()
    assert "<b>" not in scored._repr_html_()


def test_compare_gives_the_commands_json_and_escapes_a_skipped_item(l1, toy):
    Path("items.txt").write_text("\n".join(items := [*ITEMS, MARKUP]))
    options = ["--items", "items.txt", "--utterances", 5, "--folds", 2, "--fit", "sigma2"]
    theirs = command_json("compare_models", "l1", "baseline", *options, *flags(toy))
    other = api.load_model("baseline", **toy)
    for each in (items, pd.Series(items)):
        comparison = api.compare(l1, other, each, fit="sigma2", folds=2)
        assert comparison.to_dict() == theirs
    html = comparison._repr_html_()
    assert all("Agreement with baseline: 6 items" in text for text in (str(comparison), html))
    assert (escape(MARKUP) in html, "<b>" in html) == (True, False)


def test_tune_gives_the_commands_json_and_escapes_a_skipped_item(given, l1, toy):
    table = WORD_RATINGS.replace({ITEMS[0]: MARKUP})
    tuned = api.tune(l1, given(table), fit="sigma2", folds=2)
    options = ["--model", "l1", "--utterances", 5, "--folds", 2, "--fit", "sigma2", *flags(toy)]
    assert tuned.to_dict() == command_json("tune", "--ratings", "ratings.csv", *options)
    html = tuned._repr_html_()
    assert all("20 words of 5 items" in text for text in (str(tuned), html))
    assert (escape(MARKUP) in html, "<b>" in html) == (True, False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: api.analyze([1, 2]), "path or a pandas DataFrame, and not a list"),
        (lambda _: api.analyze("missing.csv"), "cannot read missing.csv"),
        (lambda _: api.analyze(RATINGS[:0]), "no rows"),
        (lambda _: api.analyze(RATINGS.drop(columns="item")), 'no column "item"'),
        (lambda _: api.analyze(RATINGS, reference="other"), "not among"),
        (lambda _: api.analyze(RATINGS, scale=(7, 1)), "lowest possible rating"),
        (lambda _: api.analyze(RATINGS, scale=7), "lowest possible rating"),
        (lambda _: api.analyze(RATINGS, column={"rater": "x"}), "NAME=HEADING"),
        (lambda _: api.analyze(api.read_ratings(RATINGS), reference="sys1"), "read already"),
        (lambda _: api.power(reference="sys1"), "unless a table is given"),
        (lambda _: api.power(items=[2.5]), "whole numbers"),
        (lambda _: api.power(target=80), "between 0.1 and 0.999"),
        (lambda _: api.score("l2", WORD_RATINGS), "there is no model"),
        (lambda l1: api.score(l1, RATINGS[["item"]]), 'no column "candidate"'),
        (lambda l1: api.interpret(l1, ITEMS, top=0), "at least 1"),
        (lambda l1: api.compare(l1, l1, WORD_RATINGS), "not a DataFrame"),
        (lambda l1: api.compare(l1, l1, [*ITEMS, math.nan]), "item 6 is nan"),
        (lambda l1: api.compare(l1, l1, ITEMS, folds=0), "folds"),
        (lambda l1: api.tune(l1, WORD_RATINGS, fit="rationality"), "l1 can fit"),
        (lambda l1: api.tune(l1, WORD_RATINGS, folds=1), "folds"),
    ],
)
def test_a_bad_argument_is_a_user_error(l1, call, message):
    with pytest.raises(api.UserError, match=message):
        call(l1)


def test_an_analysis_and_a_plan_need_neither_django_nor_torch(tmp_path):
    script = """
import json, sys
from tropelab import api
api.analyze("ratings.csv").save("out")
api.power()
print(json.dumps([name.partition(".")[0] for name in sys.modules]))
"""
    save(RATINGS, tmp_path)
    env = environment(DJANGO_SETTINGS_MODULE=None, PYTHONPATH=ROOT, TROPELAB_HOME="unused")
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", script], env=env)))
    assert loaded & {"django", "torch", "survey", "modelruns", "analysis", "dashboard"} == set()
    assert "sys1 was rated" in Path("out/report.html").read_text()
    assert not Path("unused").exists()


@pytest.mark.parametrize("where", ["rank>=2", "rank <= 2", "rank~=1", "rank=>1", {"rank": []}])
def test_a_condition_that_is_not_understood_is_refused(where):
    with pytest.raises(api.UserError, match=r"COLUMN=VALUE|no value"):
        api.read_ratings(simulated(), where=where)


def test_a_quoted_value_is_the_value():
    kept = api.read_ratings(simulated(), where="rank != '2'").ratings
    assert set(kept["rank"]) == {1}


def test_a_report_whose_files_were_edited_is_not_replaced(tmp_path, blank_figures):
    report = api.analyze(simulated())
    methods = report.save(report.save("out")) / "methods.txt"
    methods.write_text("My own words.")
    with pytest.raises(api.UserError, match=r"methods\.txt, which has been edited"):
        report.save("out")
    assert methods.read_text() == "My own words."
