import base64
import json
import re

import pandas as pd
import pytest

from tests.analysis.ratings import save, simulated
from tests.helpers import command, command_json, run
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


def test_a_report_replaces_neither_its_input_nor_a_users_file(tmp_path):
    before = save(simulated(), tmp_path).read_bytes()
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "items.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "own"):
        with pytest.raises(UserError, match="would replace"):
            command("analyze", "--ratings", tmp_path / "ratings.csv", "--out", folder)
    assert (tmp_path / "ratings.csv").read_bytes() == before
    assert [path.read_text() for path in (tmp_path / "own").iterdir()] == ["mine"]


def test_a_difference_that_rests_on_pooling_unequal_spreads_is_not_called_clear(tmp_path):
    ratings = [60 + 35 * (-1) ** n for n in range(8)] + [45 + 2 * (-1) ** n for n in range(60)]
    table = pd.DataFrame({"rating": ratings, "system": ["b"] * 8 + ["a"] * 60, "item": "one"})
    path = save(table.reset_index(names="participant"), tmp_path)
    (contrast,) = command_json("analyze", "--ratings", path)["analyses"][0]["contrasts"]
    assert contrast["p"] < 0.01 < 0.2 < contrast["p_robust_holm"]
    assert command("analyze", "--ratings", path).startswith("There is no clear difference")


def test_a_system_without_ratings_is_named_and_a_small_scale_keeps_its_digits(tmp_path):
    table = simulated(systems=3, ranks=1)
    table["rating"] = table["rating"].mask(table["system"] == "sys2") / 100
    out = command("analyze", "--ratings", save(table, tmp_path), "--out", tmp_path / "out")
    assert 'NOT COMPARED, for want of usable ratings: "sys2"' in out
    assert re.search(r"0\.\d\d+ points", out)
    assert "From 0 to 1." in (tmp_path / "out" / "codebook.csv").read_text()
