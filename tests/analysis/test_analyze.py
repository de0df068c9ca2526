import base64
import json
import re

import pytest

from tests.support.helpers import command, command_json, run
from tests.support.ratings import save, simulated
from tropelab.errors import UserError


def test_those_who_failed_the_check_are_left_out_of_the_main_analysis(tmp_path):
    table = simulated()
    table["passed_check"] = ~table["participant"].isin(["p0", "p1"])
    analyses = command_json("analyze", "--ratings", save(table, tmp_path))["analyses"]
    assert [(a["name"], a["participants"], a["ratings"]) for a in analyses] == [
        ("combined", 22, 880),
        ("best", 22, 440),
        ("second_best", 22, 440),
        ("combined_without_exclusions", 24, 960),
    ]


def test_the_reference_is_never_chosen_from_the_outcome(tmp_path):
    def pair(table, *options):
        out = command_json("analyze", "--ratings", save(table, tmp_path), *options)
        contrast = out["analyses"][0]["contrasts"][0]
        return contrast["reference"], contrast["estimate"] > 0

    assert pair(simulated(effect=15)) == ("sys0", True)
    assert pair(simulated(effect=-15)) == ("sys0", False)
    assert pair(simulated(effect=15), "--reference", "SYS1") == ("sys1", False)
    assert pair(simulated(effect=15).replace({"sys0": "a", "sys1": "Baseline"}))[0] == "Baseline"
    with pytest.raises(UserError, match="not among"):
        pair(simulated(), "--reference", "other")


def test_a_ratings_file_needs_no_database_and_json_stands_alone(tmp_path):
    unreachable = f"postgres:///nothing?host={tmp_path}"
    result = run(
        "analyze", "--ratings", save(simulated(), tmp_path), "--json", DATABASE_URL=unreachable
    )
    assert json.loads(result.stdout)["analyses"][0]["converged"]


def test_the_report_is_one_file_in_which_users_text_stays_text(tmp_path):
    attack = "<script>$\\bad{$"
    table = simulated().replace({"item 3": attack, "sys1": attack})
    out = command("analyze", "--ratings", save(table, tmp_path), "--out", tmp_path / "out")
    assert "Main analysis" in out
    html = (tmp_path / "out" / "report.html").read_text()
    assert "<script>" not in html
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', html)
    )
    svgs = "".join(base64.b64decode(x).decode() for x in re.findall(r'base64,(.*?)"', html))
    assert "w4.0.0, w4.0.1" in svgs
    assert "&lt;script&gt;$\\bad{$" in svgs


def test_a_report_replaces_neither_its_input_nor_a_users_file(tmp_path, blank_figures):
    before = save(simulated(), tmp_path).read_bytes()
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "items.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "own"):
        with pytest.raises(UserError, match="would replace"):
            command("analyze", "--ratings", tmp_path / "ratings.csv", "--out", folder)
    assert (tmp_path / "ratings.csv").read_bytes() == before
    assert [path.read_text() for path in (tmp_path / "own").iterdir()] == ["mine"]


def test_a_system_without_ratings_is_named_and_a_small_scale_keeps_its_digits(
    tmp_path, blank_figures
):
    table = simulated(systems=3, ranks=1)
    table["rating"] = table["rating"].mask(table["system"] == "sys2") / 100
    out = command("analyze", "--ratings", save(table, tmp_path), "--out", tmp_path / "out")
    assert 'NOT COMPARED, for want of usable ratings: "sys2"' in out
    assert re.search(r"0\.\d\d+ points", out)
    assert "From 0 to 1." in (tmp_path / "out" / "codebook.csv").read_text()


def test_a_scale_that_is_given_is_not_overridden(tmp_path, blank_figures):
    table = simulated(ranks=1)
    path = save(table.assign(rating=table["rating"] // 15), tmp_path)
    command("analyze", "--ratings", path, "--scale", 0, 100, "--out", tmp_path / "out")
    assert "From 0 to 100." in (tmp_path / "out" / "codebook.csv").read_text()


def opposed():
    wide = simulated(ranks=1, effect=20).rename(columns={"rating": "fluency"})
    return wide.assign(adequacy=100 - wide["fluency"])


def test_criteria_are_never_pooled(tmp_path, blank_figures):
    def results(table, *options):
        out = command_json("analyze", "--ratings", save(table, tmp_path), *options)
        return {each["criterion"]: each["contrasts"][0]["estimate"] for each in out["analyses"]}

    wide = opposed()
    (alone,) = results(wide, "--column", "rating=fluency").values()
    expected = pytest.approx({"fluency": alone, "adequacy": -alone})
    assert alone > 15
    assert results(wide, "--column", "rating=fluency", "--column", "rating=adequacy") == expected
    stacked = wide.melt(list(wide)[:-2], var_name="criterion", value_name="rating")
    assert results(stacked) == expected
    said = command("analyze", "--ratings", "ratings.csv")
    assert re.search(r"fluency: sys1 was rated \S+ points higher", said)
    assert re.search(r"adequacy: sys1 was rated \S+ points lower", said)
    with pytest.raises(UserError, match='has the criteria "fluency", "adequacy"; choose one'):
        command("power", "--ratings", "ratings.csv")


def test_a_criterion_without_ratings_is_named_and_the_others_go_on(tmp_path, blank_figures):
    path = save(opposed().assign(adequacy=None), tmp_path)
    said = command(
        "analyze", "--ratings", path, "--column=rating=fluency", "--column=rating=adequacy"
    )
    assert "adequacy: NOT ANALYSED, as every rating is empty." in said
    assert "fluency: sys1 was rated" in said


def test_one_report_never_overwrites_a_different_one(tmp_path, blank_figures):
    path = save(opposed(), tmp_path)
    for criterion in ("fluency", "adequacy", "fluency"):
        command("analyze", "--ratings", path, "--column", f"rating={criterion}")
    found = {
        summary.parent.name: json.loads(summary.read_text())["analyses"][0]["criterion"]
        for summary in (tmp_path / "reports").glob("*/results.json")
    }
    assert found == {"ratings": "fluency", "ratings-2": "adequacy"}
    with pytest.raises(UserError, match="would replace a different one"):
        command("analyze", "--ratings", path, "--column=rating=adequacy", "--out=reports/ratings")
