"""Ratings that cannot support the usual model."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support.helpers import command, command_json
from tests.support.ratings import save, simulated
from tropelab.errors import UserError
from tropelab.statistics.linear import ladder
from tropelab.statistics.linear.search import NotConverged

pytestmark = pytest.mark.usefixtures("blank_figures")


def main(table, folder):
    return command_json("analyze", "--ratings", save(table, folder))["analyses"][0]


def numbers(analysis):
    return [analysis["contrasts"][0][key] for key in ("t", "df", "p")]


@pytest.mark.parametrize(
    ("sizes", "group"),
    [({"participants": 1, "each": 20}, "item"), ({"items": 1, "each": 1}, "participant")],
)
def test_with_one_rater_or_one_item_the_model_is_a_paired_t_test(tmp_path, sizes, group):
    table = simulated(ranks=1, seed=4, **sizes)
    analysis, wide = (
        main(table, tmp_path),
        table.pivot(index=group, columns="system", values="rating"),
    )
    expected = stats.ttest_rel(wide["sys1"], wide["sys0"])
    assert analysis["formula"] == f"rating ~ system + (1 | {group})"
    assert numbers(analysis) == pytest.approx(
        [expected.statistic, expected.df, expected.pvalue], rel=1e-3
    )
    assert "alone" in " ".join(analysis["notes"])


def between_raters(**sizes):
    table = simulated(**sizes)
    return table[
        table["participant"].str[1:].astype(int) % 2 == table["system"].str[3:].astype(int)
    ]


def test_raters_who_each_see_one_system_get_intercepts_alone(tmp_path):
    formula = main(between_raters(), tmp_path)["formula"]
    assert formula == "rating ~ system + (1 + system | item) + (1 | participant)"


def test_one_rating_from_each_rater_of_one_item_is_a_two_sample_t_test(tmp_path):
    table = between_raters(items=1, each=1, ranks=1)
    expected = stats.ttest_ind(*(table[table["system"] == s]["rating"] for s in ("sys1", "sys0")))
    analysis = main(table, tmp_path)
    assert analysis["formula"] == "rating ~ system"
    assert numbers(analysis) == pytest.approx([expected.statistic, 22, expected.pvalue])


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (simulated(systems=1), "only one system"),
        (simulated().assign(rating=None), "every rating is empty"),
        (simulated().assign(passed_check=False), 'no participant is left.*"failed a check"'),
    ],
)
def test_ratings_with_nothing_to_compare_get_a_plain_reason(tmp_path, table, reason):
    with pytest.raises(UserError, match=reason):
        main(table, tmp_path)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (simulated().assign(rating=50), "all the same"),
        (simulated().assign(rating=lambda t: (t["system"] == "sys1") * 100), "all the same"),
        (between_raters(participants=2, each=20), "sys0 has only 1 participant"),
        (
            simulated().assign(rating=lambda t: t["item"].str[5:].astype(int)),
            "explain them exactly",
        ),
        (simulated(participants=1, items=1, each=1, ranks=1), "all the same"),
    ],
)
def test_ratings_that_can_show_nothing_get_no_test_and_the_reason(tmp_path, table, reason):
    (contrast,) = main(table, tmp_path)["contrasts"]
    assert (contrast["p"], contrast["clear"]) == (None, False)
    assert reason in contrast["untested"]


row = st.tuples(
    *(st.sampled_from(names) for names in ("pqrs", "ijkl", "abc")),
    st.sampled_from([0, 40, 41, 100]),
)


@settings(max_examples=25)
@given(st.lists(row, min_size=1, max_size=30))
def test_any_small_table_gives_sound_numbers_or_a_reason(tmp_path, rows):
    try:
        analysis = main(
            pd.DataFrame(rows, columns=["participant", "item", "system", "rating"]), tmp_path
        )
    except UserError:
        return
    for c in analysis["contrasts"]:
        if c["untested"]:
            assert (c["p"], c["clear"]) == (None, False)
            continue
        assert c["ci_low"] < c["estimate"] < c["ci_high"]
        assert 0 <= c["p"] <= c["p_holm"] <= 1
        assert 1 <= c["df"] <= len(rows)
        assert math.isfinite(c["t"])


@pytest.mark.parametrize(("failures", "has_slopes"), [(1, True), (2, False), (3, False)])
def test_a_fit_that_does_not_converge_falls_back_and_says_so(
    tmp_path, monkeypatch, failures, has_slopes
):
    table, fit, tried = simulated(ranks=2).drop(columns="rank"), ladder.fit, []
    planned = main(table, tmp_path)["contrasts"][0]

    def failing(*arguments):
        tried.append(arguments)
        if len(tried) <= failures:
            raise NotConverged
        return fit(*arguments)

    monkeypatch.setattr(ladder, "fit", failing)
    analysis = main(table, tmp_path)
    assert len(analysis["fallbacks"]) == failures
    assert ("(1 + system | item)" if has_slopes else "(1 | item:system)") in analysis["formula"]
    assert analysis["contrasts"][0]["se"] == pytest.approx(
        planned["se"], rel=1e-4 if has_slopes else 0.1
    )
    tried.clear()
    said = " ".join(command("analyze", "--ratings", tmp_path / "ratings.csv").split())
    assert "did not converge with L-BFGS-B" in said


def test_a_search_that_stops_short_is_not_called_converged(tmp_path, monkeypatch):
    from tropelab.statistics.linear.search import _Search

    monkeypatch.setattr(_Search, "optimum", lambda self, _: np.ones(self.model.n_theta))
    assert "no model on the ladder" in main(simulated(), tmp_path)["contrasts"][0]["untested"]
