"""Covariates, factors, families, equivalence and metrics."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.support.ratings import on_a_scale, ranked, simulated, with_columns
from tropelab import api
from tropelab.errors import UserError
from tropelab.statistics.families import holm

TABLE = with_columns(simulated(systems=3, ranks=1, items=30))
KINDS = {
    "slider": lambda table: (table, {}),
    "scale": lambda table: (on_a_scale(table), {"response": "scale"}),
    "pair": lambda table: (ranked(table).rename(columns={"first_genre": "genre"}), {}),
}


def result(table, kind="slider", **options):
    table, reading = KINDS[kind](table)
    return json.loads(
        json.dumps(api.analyze(table, **reading, **options).to_dict(), allow_nan=False)
    )


def first(table, kind="slider", **options):
    return result(table, kind, **options)["analyses"][0]["contrasts"][0]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1].tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_a_covariate_takes_the_difference_that_it_explains(kind):
    table = simulated(ranks=1, items=40, effect=0, seed=2)
    lengths = np.random.default_rng(0).normal([0, 1], 1, (40, 2))
    length = lengths[table["item"].str[5:].astype(int), table["system"].str[3:].astype(int)]
    table = table.assign(
        Length=length, rating=(table["rating"] + 12 * length).clip(0, 100), genre="x"
    )
    plain, controlled = first(table, kind), first(table, kind, covariate="Length")
    assert (plain["clear"], controlled["clear"]) == (True, False)
    assert controlled["slopes"][-1]["estimate"] > 3 * controlled["slopes"][-1]["se"]


def test_a_covariate_that_only_names_the_system_allows_no_test():
    table = TABLE.assign(size=TABLE["system"].map({"sys0": 1, "sys1": 7, "sys2": 70}))
    assert "follows from the system" in first(table, covariate="size")["untested"]


@pytest.mark.parametrize("kind", KINDS)
def test_an_interaction_is_found_where_the_difference_is_in_one_level(kind):
    table = with_columns(simulated(ranks=1, items=60, participants=40, effect=0))
    lead = 18 * ((table["genre"] == "poem") & (table["system"] == "sys1"))
    out = result(table.assign(rating=(table["rating"] + lead).clip(0, 100)), kind, by="Genre")
    news, poem = (analysis["contrasts"][0] for analysis in out["analyses"][1:])
    (interaction,) = out["interactions"]
    assert (news["clear"], poem["clear"], interaction["clear"]) == (False, True, True)
    assert interaction["estimate"] == pytest.approx(
        poem["difference"] - news["difference"], rel=0.1
    )
    assert not result(table, kind, by="genre")["interactions"][0]["clear"]


def test_a_covariate_whose_slope_differs_by_level_is_no_interaction():
    table = with_columns(simulated(ranks=1, items=60, participants=40, effect=0))
    length = table["length"] / table["length"].std() + (table["system"] == "sys1")
    slope = np.where(table["genre"] == "poem", 8, -8)
    table = table.assign(length=length, rating=table["rating"] + slope * (length - length.mean()))
    out = result(table, by="genre", covariate="length", scale=(-100, 200))
    news, poem = (analysis["contrasts"][0]["difference"] for analysis in out["analyses"][1:])
    assert out["interactions"][0]["estimate"] == pytest.approx(poem - news, abs=1.5)
    assert not out["interactions"][0]["clear"]


def test_one_margin_serves_a_files_criteria_only_if_they_share_a_scale():
    fluency = on_a_scale(TABLE).assign(criterion="fluency")
    errors = fluency.assign(criterion="errors", rating=(fluency["rating"] > 3).astype(int))
    table, options = pd.concat([fluency, errors]), {"response": "scale", "margin": 0.5}
    with pytest.raises(UserError, match="each needs its own margin"):
        api.analyze(table, **options)
    assert result(table, **options, scale=(0, 5))["analyses"][1]["contrasts"][0]["margin"] == 0.5


def test_a_slope_is_named_as_its_column_is():
    report = api.analyze(TABLE.rename(columns={"length": "长度"}), covariate="长度")
    assert re.search(r"sys1 − sys0 +长度 ", str(report))


def test_a_side_that_is_unbalanced_by_level_is_no_interaction():
    random, n = np.random.default_rng(0), np.arange(1200)
    table = pd.DataFrame({"participant": n % 30, "item": n // 30, "genre": n // 600})
    is_turned = random.random(1200) < 0.2 + 0.6 * table["genre"]
    table["first"], table["second"] = np.where(is_turned, "b", "a"), np.where(is_turned, "a", "b")
    table["choice"] = table["first"].where(random.random(1200) < 0.75, table["second"])
    assert not result(table, by="genre")["interactions"][0]["clear"]


def test_a_level_of_one_item_gets_no_test_and_a_factor_may_be_a_covariate_too():
    out = result(TABLE.assign(rare=TABLE["item"] == "item 3"), by="rare")
    assert (out["interactions"], out["analyses"][2]["contrasts"][0]["p"]) == ([], None)
    assert result(TABLE, by="genre", covariate="genre")["interactions"][0]["p"] > 0


def test_the_family_is_every_criterions_pairs_or_those_with_the_reference():
    table = pd.concat(
        [TABLE.assign(criterion="a"), simulated(3, ranks=1, seed=1).assign(criterion="b")]
    )
    for contrasts, count in (("all", 6), ("reference", 4)):
        analyses = result(table, contrasts=contrasts)["analyses"]
        found = [contrast for analysis in analyses for contrast in analysis["contrasts"]]
        assert len(found) == count
        assert [c["p_holm"] for c in found] == pytest.approx(holm([c["p"] for c in found]))


@pytest.mark.parametrize(("kind", "wide"), [("slider", 9), ("scale", 0.9), ("pair", 25)])
def test_no_clear_difference_is_not_equivalence(kind, wide):
    table = with_columns(simulated(ranks=1, items=40, effect=0))
    narrow, loose = (first(table, kind, margin=margin) for margin in (wide / 9, wide))
    assert (narrow["clear"], narrow["equivalent"], loose["equivalent"]) == (False, False, True)
    at_the_end = first(table, kind, margin=max(-loose["difference_low"], loose["difference_high"]))
    assert 0.0249 < at_the_end["p_equivalent"] < 0.06


def test_a_metric_is_correlated_by_candidate_and_by_system():
    table = with_columns(simulated(systems=5, ranks=1))
    (found,) = result(table, metric="length")["metrics"]
    means = table.groupby(["system", "candidate"])[["rating", "length"]].mean().round(9)
    for key, own in (("by_candidate", means), ("by_system", means.groupby("system").mean())):
        rho, r = found[key]["spearman"], found[key]["pearson"]
        assert rho["value"] == pytest.approx(stats.spearmanr(own["rating"], own["length"])[0])
        assert r["value"] == pytest.approx(own["rating"].corr(own["length"]))
        assert r["low"] < r["value"] < r["high"]


def test_a_perfect_metric_reaches_the_ceiling_and_an_unscored_system_is_counted():
    random = np.random.default_rng(0)
    table = simulated(systems=3, ranks=1, items=300, participants=90)
    truth = pd.Series(
        random.normal(50, 8, 900), sorted(f"w{i}.{s}.0" for i in range(300) for s in range(3))
    )
    table["truth"] = table["candidate"].map(truth)
    table["rating"] = (table["truth"] + random.normal(0, 12, len(table))).clip(0, 100)
    table["truth"] = table["truth"].mask(table["system"] == "sys2")
    (found,) = result(table, metric="truth", contrasts="reference")["metrics"]
    candidates = found["by_candidate"]
    assert candidates["pearson"]["value"] == pytest.approx(candidates["ceiling"], abs=0.06)
    assert found["unscored"] == table.query("system == 'sys2'")["candidate"].nunique()


def test_each_systems_mean_is_the_plain_one_within_its_interval():
    for mean in result(TABLE)["analyses"][0]["means"]:
        own = TABLE["rating"][TABLE["system"] == mean["system"]]
        assert mean["mean"] == pytest.approx(own.mean())
        assert mean["ci_high"] - mean["mean"] > 2.5 * own.sem()  # Raters and items differ.


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, {"covariate": "width"}, 'has no column "width"'),
        (TABLE, {"by": "participant"}, "is the participant"),
        (TABLE, {"by": "candidate"}, "different values, and the limit is 20"),
        (TABLE, {"metric": "genre"}, "is not a number"),
        (
            TABLE.assign(length=TABLE["length"].mask(TABLE.index == 7)),
            {"covariate": "length"},
            "row 7",
        ),
        (TABLE, {"margin": 0}, "a margin is a number above 0"),
        (TABLE, {"margin": {"style": 1}}, "no criterion here"),
        (on_a_scale(TABLE), {"margin": 5}, "must be below 4"),
        (TABLE, {"contrasts": "some"}, '"all" or "reference"'),
        (TABLE, {"response": "scale"}, "at most 21 whole points"),
        (on_a_scale(TABLE).replace({"rating": {2: 2.5}}), {"response": "scale"}, "whole points"),
        (ranked(TABLE), {"by": "length"}, "different values"),
        (ranked(TABLE), {"metric": "first_length"}, "the same for both sides"),
        (ranked(TABLE), {"scale": (1, 5)}, "holds choices"),
        (ranked(TABLE).replace({"choice": {"sys1": "1"}}), {}, '"1" is not'),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_with_its_cause(table, options, message):
    with pytest.raises(UserError, match=message):
        api.analyze(table, **options)
