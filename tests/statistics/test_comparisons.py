"""What a comparison rests on, where systems differ in their items, raters or spread."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.helpers import command, command_json
from tests.support.ratings import harsh_and_kind_raters, save, simulated, unequal_groups
from tropelab import api
from tropelab.statistics.linear import search as fit

pytestmark = pytest.mark.usefixtures("blank_figures")


def contrasts(table, folder):
    return command_json("analyze", "--ratings", save(table, folder))["analyses"][0]["contrasts"]


def said(table, folder, *options):
    return " ".join(command("analyze", "--ratings", save(table, folder), *options).split())


def item_number(table):
    return table["item"].str[5:].astype(int)


def test_a_pairs_test_does_not_depend_on_the_other_systems(tmp_path):
    table = simulated(systems=6, ranks=1)
    (alone,) = contrasts(table[table["system"].isin(["sys0", "sys1"])], tmp_path)
    among_six = contrasts(table, tmp_path)
    adjusted = dict.fromkeys(["p_holm", "clear"])
    assert among_six[0] | adjusted == alone | adjusted
    smallest = min(among_six, key=lambda contrast: contrast["p"])
    assert smallest["p_holm"] == pytest.approx(15 * smallest["p"])
    assert "robust" not in said(table, tmp_path)


def test_a_comparison_rests_on_the_items_that_both_systems_have(tmp_path):
    table = simulated(ranks=1, items=40, effect=-10)
    number, is_new = item_number(table), table["system"] == "sys1"
    table["rating"] = (table["rating"] + np.select([number < 10, number < 25], [0, 30], -20)).clip(
        0, 100
    )
    table = table[(number < 10) | (is_new == (number < 25))]
    (contrast,), (common,) = (
        contrasts(table, tmp_path),
        contrasts(table[item_number(table) < 10], tmp_path),
    )
    assert (contrast["estimate"], contrast["p"]) == (common["estimate"], common["p"])
    assert (contrast["items"], contrast["all_items"], contrast["estimate"] < 0) == (10, 40, True)
    assert "leaves out 30 items that only one has" in said(table, tmp_path, "--out", "out")
    methods = (tmp_path / "out" / "methods.txt").read_text()
    assert re.search(f"analysed {contrast['ratings']} ratings .* on 10 items", methods)


def test_without_an_item_in_common_the_finding_names_the_other_explanation(tmp_path):
    table = simulated(ranks=1, effect=20)
    finding = said(table[(item_number(table) < 10) == (table["system"] == "sys1")], tmp_path)
    assert "no item in common with sys1, so a difference between their items" in finding


@pytest.mark.parametrize(
    ("column", "kept", "reason"),
    [
        ("item", ["item 0"], "they have only 1 item in common, which is too few"),
        ("item", [f"item {n}" for n in range(4)], "only 4 items in common"),
        ("participant", ["p0", "p1"], "sys2 has only 2 participants, which is too few"),
    ],
)
def test_a_system_with_too_little_gets_no_test_and_the_reason(tmp_path, column, kept, reason):
    table = simulated(systems=3, ranks=1)
    table = table[(table["system"] != "sys2") | table[column].isin(kept)]
    tested, *untested = contrasts(table, tmp_path)
    assert tested["p_holm"] == tested["p"]
    for contrast in untested:
        assert (contrast["estimate"], contrast["p"], contrast["clear"]) == (None, None, False)
        assert reason in contrast["untested"]
    assert "No test of sys2 against sys0" in said(table, tmp_path)


def test_unequal_groups_with_unequal_spreads_get_welchs_test(tmp_path):
    table = unequal_groups()
    (contrast,) = contrasts(table, tmp_path)
    groups = [table["rating"][table["system"] == system] for system in "ba"]
    expected = stats.ttest_ind(*groups, equal_var=False)
    assert stats.ttest_ind(*groups).pvalue < 0.01 < 0.2 < contrast["p"]
    assert [contrast["df"], contrast["p"]] == pytest.approx(
        [expected.df, expected.pvalue], rel=1e-3
    )


def test_a_worse_local_optimum_is_not_reported(tmp_path, monkeypatch):
    (best,) = contrasts(harsh_and_kind_raters(), tmp_path)
    monkeypatch.setattr(fit._Search, "other_starts", lambda self: [])
    (first_found,) = contrasts(harsh_and_kind_raters(), tmp_path)
    assert best["reml"] < first_found["reml"] - 1
    assert best["estimate"] == pytest.approx(-10, abs=1.5)
    assert first_found["estimate"] > 0


def test_the_item_chart_takes_out_raters_leniency_as_the_headline_does(tmp_path):
    table = harsh_and_kind_raters()
    means = table.groupby("system")["rating"].mean()
    assert means["b"] > means["a"]
    assert "points lower than a" in said(table, tmp_path, "--out", "out")
    html = (tmp_path / "out" / "report.html").read_text()
    assert "b has the higher mean rating on 0 of 10 items" in html


def test_a_lead_that_most_items_do_not_share_is_called_an_average(tmp_path):
    table = simulated(ranks=1, items=40, effect=0, participants=40)
    lead = np.where(item_number(table) < 14, 50, -12) * (table["system"] == "sys1")
    finding = said(table.assign(rating=(table["rating"] + lead).clip(0, 100)), tmp_path)
    assert re.search(
        r"points higher.* sys1 leads sys0 only on average: sys0 is ahead on 2\d of", finding
    )


def test_ids_that_number_passes_do_not_make_ratings_shared(tmp_path):
    table = simulated(ranks=1).drop(columns=["rank", "candidate"])
    twice = pd.concat([table.assign(rating_id=1), table.assign(rating_id=2)])
    assert contrasts(twice, tmp_path)[0]["ratings"] == len(twice)


def test_holms_p_is_shown_if_any_analysis_has_several_pairs(tmp_path):
    table = simulated(systems=3, ranks=1)
    is_early = table["participant"] < "p16"
    table = table.assign(passed_check=~is_early)[is_early | (table["system"] != "sys2")]
    assert "Holm p" in said(table, tmp_path)


@pytest.mark.parametrize("ratings", [simulated, unequal_groups])
def test_rehearsing_a_large_fit_on_a_part_changes_no_number(monkeypatch, ratings):
    table = ratings()
    (plain,) = api.analyze(table).to_dict()["analyses"][0]["contrasts"]
    monkeypatch.setattr(fit, "MANY_LEVELS", 1)
    (rehearsed,) = api.analyze(table).to_dict()["analyses"][0]["contrasts"]
    for key in ("estimate", "se", "df"):
        assert rehearsed[key] == pytest.approx(plain[key], rel=1e-3 if key == "df" else 1e-4)
