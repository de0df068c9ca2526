"""The fits against lmerTest's, on other people's data."""

import json

import pytest

from tests.helpers import SHARED, command_json, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize(("folder", "fits"), [("metaphor-study", 4), ("webnlg", 1)])
def test_every_fit_matches_lmertest(folder, fits):
    expected = json.loads((SHARED / folder / "expected.json").read_text())
    analyses = command_json("analyze", "--ratings", SHARED / folder / "ratings.csv")["analyses"]
    assert [analysis["name"] for analysis in analyses] == list(expected)[1:]
    assert len(analyses) == fits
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
