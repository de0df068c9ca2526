"""Boundaries, and tables that are replayed with looks."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support.helpers import SHARED, command, command_json, needs_shared
from tests.support.ratings import on_a_scale, ranked, save, simulated, table_in, with_failures
from tropelab import api
from tropelab.errors import UserError
from tropelab.statistics.looks.boundaries import boundary, crossings, p_of, repeated_p

INFORMATION, SHARES = [0.5, 0.76, 0.91, 1], [0.25, 0.5, 0.75, 1]
CLEAR = simulated(ranks=1, effect=20)
NULL = simulated(ranks=1, effect=0, seed=4)
growths = st.lists(st.floats(1.02, 4), max_size=4)


def replay(table, looks=4, **options):
    report = api.analyze(table, looks=looks, **options)
    return report, json.loads(json.dumps(report.to_dict(), allow_nan=False))


def main(found):
    return found["analyses"][0]["contrasts"]


def decisions(found):
    return [look["decision"] for look in found["looks"]]


def first(table, count):
    return table[table["participant"].str[1:].astype(int) < count]


def test_the_boundaries_are_rpacts():
    found = [boundary(INFORMATION[:k], SHARES[:k], 0.05) for k in (1, 2, 3, 4)]
    assert found == pytest.approx([2.4977, 2.3640, 2.2298, 2.1071], abs=1e-4)


def test_the_chance_of_crossing_is_that_of_simulated_z():
    means = 2.5 * np.sqrt(INFORMATION)
    correlations = np.sqrt(
        np.minimum.outer(INFORMATION, INFORMATION) / np.maximum.outer(INFORMATION, INFORMATION)
    )
    z = np.random.default_rng(0).multivariate_normal(means, correlations, 200_000)
    crossed = np.logical_or.accumulate(abs(z) > [2.4977, 2.3640, 2.2298, 2.1071], axis=1)
    found = np.cumsum(crossings(INFORMATION, SHARES, 0.05, means))
    assert found == pytest.approx(crossed.mean(axis=0), abs=0.004)


@settings(max_examples=25)
@given(growths, st.floats(1e-8, 0.5))
def test_a_z_on_the_boundary_has_that_alpha_as_its_repeated_p(steps, alpha):
    information = np.cumprod([1, *steps]).tolist()
    shares = [(look + 1) / 5 for look in range(len(information))]
    p = p_of(boundary(information, shares, alpha))
    assert repeated_p(p, information, shares) == pytest.approx(alpha, rel=1e-3)


@settings(max_examples=25)
@given(growths, st.floats(0, 1))
def test_looks_never_make_a_p_smaller(steps, p):
    information = np.cumprod([1, *steps]).tolist()
    shares = [(look + 1) / len(information) for look in range(len(information))]
    assert p * (1 - 1e-6) <= repeated_p(p, information, shares) <= 1


def test_a_clear_difference_stops_at_the_first_look_with_a_p_and_an_interval_that_allow_for_it():
    report, found = replay(CLEAR)
    (alone,), (contrast,) = main(api.analyze(first(CLEAR, 6)).to_dict()), main(found)
    assert (found["stopped_at"], decisions(found)) == (6, ["stop"])
    assert found["looks"][0]["boundary"] == pytest.approx(2.4977, abs=1e-4)
    assert (contrast["estimate"], contrast["participants"]) == (alone["estimate"], 6)
    assert (contrast["p"], contrast["p_alone"]) == pytest.approx((4 * alone["p"], alone["p"]))
    reach = stats.t.isf(0.05 / 4 / 2, alone["df"]) * alone["se"]
    assert contrast["ci_high"] - contrast["estimate"] == pytest.approx(reach)
    assert "STOPPED EARLY at look 1 of 4, with 6 of 24" in report.cautions[1]
    assert "tends to be estimated too large" in report.cautions[1]
    everyone = found["analyses"][1]
    assert (everyone["name"], everyone["participants"]) == ("combined_all_usable", 24)


def test_without_a_difference_every_look_is_taken():
    report, found = replay(NULL)
    assert (found["stopped_at"], decisions(found)) == (None, ["continue"] * 3 + ["end"])
    assert [look["participants"] for look in found["looks"]] == [6, 12, 18, 24]
    assert main(found)[0]["p"] > main(api.analyze(NULL).to_dict())[0]["p"]
    assert [each["name"] for each in found["analyses"]] == ["combined"]
    assert "too large" not in str(report)


def test_futility_is_said_in_those_words_and_is_no_proof_of_equality():
    report, found = replay(NULL, futility=True)
    assert decisions(found)[-1] == "stop for futility"
    assert found["stopped_at"] in (12, 18)
    assert "STOPPED FOR FUTILITY" in report.cautions[1]
    assert "does not show the systems to be equal" in report.cautions[1]


def test_equivalence_decides_a_comparison_and_a_margin_is_never_given_up():
    _, found = replay(NULL, margin=15)
    assert decisions(found)[-1] == "stop"
    assert main(found)[0]["equivalent"]
    assert replay(NULL, margin=0.1, futility=True)[1]["stopped_at"] is None


@pytest.mark.parametrize(
    ("table", "options"),
    [(on_a_scale(CLEAR), {"response": "scale"}), (ranked(CLEAR).sort_values("participant"), {})],
)
def test_scales_and_choices_stop_too(table, options):
    _, found = replay(table, looks=2, **options)
    assert found["stopped_at"] == 12
    assert main(found)[0]["p"] == pytest.approx(2 * main(found)[0]["p_alone"])


def test_a_system_that_always_wins_has_an_interval_that_allows_for_the_looks():
    table = ranked(CLEAR).sort_values("participant").assign(choice="sys1")
    (contrast,) = main(replay(table)[1])
    least = 100 * (0.05 / 4 / 2) ** (1 / contrast["items"]) - 50
    assert (contrast["method"], contrast["difference_low"]) == ("sign", pytest.approx(least))


def test_a_study_goes_on_until_every_planned_comparison_is_decided():
    table = simulated(systems=3, ranks=1, effect=20, seed=2)  # The two others are equal.
    _, found = replay(table)
    assert decisions(found) == ["continue"] * 3 + ["end"]
    assert [each["clear"] for each in main(found)] == [True, True, False]
    last = found["looks"][-1]["comparisons"]
    assert sorted(each["alpha"] for each in last) == pytest.approx([0.05 / 3, 0.05 / 2, 0.05])
    assert replay(table, contrasts="reference")[1]["stopped_at"] == 6


def test_every_criterion_has_to_be_decided():
    table = pd.concat([CLEAR.assign(criterion="a"), NULL.assign(criterion="b")])
    _, found = replay(table)
    assert found["stopped_at"] is None
    assert found["looks"][0]["boundary"] > boundary([1], [0.25], 0.05)


def test_a_comparison_without_a_test_stays_open_and_counts_in_the_family():
    late = simulated(systems=3, ranks=1, effect=20).query(
        "system != 'sys2' or participant == 'p23'"
    )
    _, found = replay(late, contrasts="reference")
    tested, untested = main(found)
    assert (found["stopped_at"], untested["p"]) == (None, None)
    assert tested["p_holm"] == pytest.approx(2 * tested["p"])


def test_what_was_once_clear_keeps_that_looks_numbers():
    is_early = CLEAR["participant"].isin(first(CLEAR, 6)["participant"])
    fading = CLEAR.assign(rating=CLEAR["rating"].where(is_early, NULL["rating"]))
    table = pd.concat([fading.assign(criterion="a"), NULL.assign(criterion="b")])
    report, found = replay(table)
    (contrast,) = main(found)
    assert (contrast["look"], contrast["participants"], contrast["clear"]) == (1, 6, True)
    assert found["looks"][-1]["comparisons"][0]["verdict"] == "clear before"
    assert "a: sys1 − sys0 (look 1)" in " ".join(str(report).split())


def test_a_verdict_that_later_people_reverse_is_said_to_be_so():
    table = simulated(systems=3, ranks=1, effect=0, seed=2)
    is_early = table["participant"].isin(first(table, 6)["participant"])
    table["rating"] += (table["system"] == "sys1") * np.where(is_early, 25, -20)
    report, _ = replay(table.query("rating >= 0"))
    assert "REVERSED since an earlier look found it clear" in report.cautions[-1]
    assert (
        "sys1 against sys0 is that of look 1, with 6 participants (at the last look: -"
        in report.findings[0]
    )
    assert "only in the model" not in report.findings[0]
    assert "sys1 − sys0 (look 1)  " in str(report)


def test_a_lead_that_only_a_covariate_gives_is_marked_at_any_look_and_for_everyone():
    table = simulated(systems=2, ranks=1, effect=-30)
    length = np.random.default_rng(0).normal(4 * (table["system"] == "sys1"))
    table = table.assign(length=length, rating=table["rating"] / 2 + 6 * length + 20)
    report, _ = replay(table, covariate="length")
    assert "sys0 leads sys1 only in the model: at look 1, the plain mean" in report.findings[0]
    rows = [line for line in str(report).splitlines() if line.startswith("Everyone usable  ")]
    assert ["(only in the model)" in row for row in rows] == [True]


def test_only_usable_people_count_in_the_tables_order():
    table = with_failures(CLEAR).iloc[::-1]
    report, found = replay(table, participants=20)
    assert report.results.data.looks[0].people == ["p23", "p22", "p21", "p20", "p19"]
    assert [each["participants"] for each in found["analyses"]] == [5, 22, 24]


def test_a_table_that_runs_out_is_cut_short_and_spends_only_its_part_of_alpha():
    report, found = replay(NULL, participants=60)
    assert decisions(found) == ["continue", "cut short"]
    assert found["looks"][-1]["comparisons"][0]["share"] == 24 / 60
    assert "CUT SHORT with 24 of 60" in report.cautions[1]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"looks": 11}, "from 1 to 10"),
        ({"looks": 0}, "from 1 to 10"),
        ({"looks": 2.5}, "whole number"),
        ({"looks": 9}, "at least 27 usable participants"),
        ({"participants": 20}, "needs at least 2 looks"),
        ({"looks": 2, "participants": "many"}, "whole number"),
    ],
)
def test_an_impossible_replay_is_refused(options, problem):
    with pytest.raises(UserError, match=problem):
        api.analyze(CLEAR, **options)


def test_the_report_shows_the_looks_and_accounts_for_everyone(tmp_path):
    command("analyze", "--ratings", save(CLEAR, tmp_path), "--looks", 4, "--out", tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text()
    assert "Planned looks" in page
    assert "The figure “looks”" in page
    methods = (tmp_path / "out" / "methods.txt").read_text()
    assert "18 (finished after the last look)" in methods
    assert "planned at 6, 12, 18 and 24 usable participants" in methods
    assert table_in(tmp_path / "out" / "looks.csv")["verdict"].tolist() == ["clear"]


@needs_shared
def test_the_2019_study_is_clear_at_its_first_look():
    path = SHARED / "metaphor-study" / "ratings.csv"
    found = command_json("analyze", "--ratings", path, "--looks", 4, "--participants", 60)
    assert found["stopped_at"] == 15
