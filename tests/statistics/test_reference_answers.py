"""The fits against lmerTest's, on other people's data."""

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
