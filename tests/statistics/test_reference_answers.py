"""The fits against R's, on other people's data."""

import json

import pytest

from tests.support.helpers import SHARED, command_json, needs_shared

pytestmark = needs_shared


def test_every_fit_of_the_2019_study_matches_lmertest():
    expected = json.loads((SHARED / "metaphor-study" / "expected.json").read_text())
    path = SHARED / "metaphor-study" / "ratings.csv"
    analyses = command_json("analyze", "--ratings", path)["analyses"]
    assert [analysis["name"] for analysis in analyses] == list(expected)[1:]
    assert len(analyses) == 4
    for analysis in analyses:
        theirs = expected[analysis["name"]]
        for key in ("formula", "participants", "items", "singular"):
            assert analysis[key] == theirs[key]
        assert (analysis["ratings"], analysis["converged"]) == (theirs["rows"], True)
        reference = analysis["contrasts"][0]["reference"]
        ours = {c["system"]: c for c in analysis["contrasts"] if c["reference"] == reference}
        for row in theirs["fixed"][1:]:
            contrast = ours[row["term"].removeprefix("system")]
            assert contrast["estimate"] == pytest.approx(row["estimate"], rel=1e-4)
            assert contrast["se"] == pytest.approx(row["se"], rel=1e-4)
            assert contrast["df"] == pytest.approx(row["df"], rel=1e-3)
            assert contrast["p"] == pytest.approx(row["p"], rel=1e-2)


def test_webnlgs_pairs_agree_with_lmertests_model_of_all_17_systems():
    expected = json.loads((SHARED / "webnlg" / "expected.json").read_text())["combined"]
    (analysis,) = command_json("analyze", "--ratings", SHARED / "webnlg" / "ratings.csv")[
        "analyses"
    ]
    assert (analysis["ratings"], analysis["items"]) == (expected["rows"], expected["items"])
    assert [contrast["untested"] for contrast in analysis["contrasts"]] == [None] * 136
    ours = {contrast["system"]: contrast["estimate"] for contrast in analysis["contrasts"][:16]}
    for row in expected["fixed"][1:]:
        assert abs(ours[row["term"].removeprefix("system")] - row["estimate"]) < row["se"]


def agrees(ours, theirs, se="se"):
    return (
        max(abs(ours["estimate"] - theirs["estimate"]), abs(ours[se] - theirs["se"]))
        < 0.02 * theirs["se"]
    )


def test_rankmes_scales_match_clmm():
    expected = json.loads((SHARED / "rankme" / "expected.json").read_text())
    columns = [f"--column=rating={name}" for name in list(expected)[1:]]
    path = SHARED / "rankme" / "ratings.csv"
    analyses = command_json("analyze", "--ratings", path, "--response", "scale", *columns)[
        "analyses"
    ]
    assert len(analyses) == 3
    for analysis in analyses:
        theirs, contrasts = expected[analysis["criterion"]], analysis["contrasts"][:2]
        terms = {row["term"]: row for row in theirs["fixed"]}
        assert (analysis["formula"], analysis["response"]) == (theirs["formula"], "scale")
        assert contrasts[0]["log_likelihood"] == pytest.approx(theirs["loglik"], abs=1e-3)
        assert all(agrees(c, terms.pop(f"system{c['system']}"), "model_se") for c in contrasts)
        assert all(agrees(cut, terms.pop(cut["name"])) for cut in contrasts[0]["thresholds"])
        assert not terms


def test_the_paraphrases_choices_match_glmer():
    expected = json.loads((SHARED / "paraphrase-pairs" / "expected.json").read_text())
    path = SHARED / "paraphrase-pairs" / "choices.csv"
    (analysis,) = command_json("analyze", "--ratings", path, "--reference", "dips")["analyses"]
    side, *systems = expected["fixed"]
    for contrast, theirs in zip(analysis["contrasts"][:3], systems, strict=True):
        assert contrast["system"] == theirs["term"]
        assert agrees(contrast, theirs, "model_se")
        assert agrees(contrast["slopes"][0], side)
    assert analysis["ranking"] == ["vae", "sep_ae", "lbow", "dips"]


def test_the_cosine_halves_the_2019_effect_and_agrees_with_people_below_the_ceiling():
    path = SHARED / "metaphor-study" / "ratings-with-cosine.csv"
    out = command_json("analyze", "--ratings", path, "--covariate", "cosine", "--metric", "cosine")
    (contrast,), found = out["analyses"][0]["contrasts"], out["metrics"][0]["by_candidate"]
    assert [contrast["estimate"], contrast["se"]] == pytest.approx([6.998, 2.408], abs=1e-3)
    assert [contrast["df"], contrast["slopes"][0]["estimate"]] == pytest.approx(
        [121, 99.24], abs=0.05
    )
    assert [found["spearman"]["value"], found["ceiling"]] == pytest.approx([0.43, 0.81], abs=0.01)
