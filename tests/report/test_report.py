import hashlib
import json
from itertools import combinations

import pandas as pd
import pytest

from tests.support.helpers import (
    command,
    command_json,
)
from tests.support.ratings import save, simulated, table_in, with_failures
from tropelab.report.numbers import decimals
from tropelab.statistics.contrasts import Interval


def report(table, folder, *options):
    command("analyze", "--ratings", save(table, folder), "--out", folder / "out", *options)
    return folder / "out"


def test_every_pair_is_compared_and_the_reference_changes_no_p(tmp_path):
    path = save(simulated(systems=3, ranks=1), tmp_path)
    found = [
        {
            frozenset((c["system"], c["reference"])): c["p_holm"]
            for c in out["analyses"][0]["contrasts"]
        }
        for out in (
            command_json("analyze", "--ratings", path, "--reference", s) for s in ("sys0", "sys2")
        )
    ]
    assert set(found[0]) == set(map(frozenset, combinations(["sys0", "sys1", "sys2"], 2)))
    assert found[0] == pytest.approx(found[1], rel=1e-3)


def test_reliability_is_krippendorffs_alpha_and_counts_a_shared_rating_once(tmp_path):
    table = simulated(ranks=1, participants=8).reset_index(names="rating_id")
    units = [unit.tolist() for _, unit in table.groupby("candidate")["rating"] if len(unit) > 1]
    values = [value for unit in units for value in unit]
    observed = sum(2 * (a - b) ** 2 / (len(u) - 1) for u in units for a, b in combinations(u, 2))
    expected = sum(2 * (a - b) ** 2 for a, b in combinations(values, 2)) / (len(values) - 1)
    shared = pd.concat([table, table[table["system"] == "sys0"].head(30).assign(system="sys1")])
    out = command_json("analyze", "--ratings", save(shared, tmp_path))
    assert out["reliability"]["alpha"] == pytest.approx(1 - observed / expected)
    assert out["analyses"][0]["ratings"] == len(table)


def test_the_files_beside_a_report(tmp_path):
    table = with_failures(simulated()).replace({"p5": "A1WORKERID", "sys1": "50%_a&b"})
    out = report(table.assign(rating=table["rating"].mask(table.index > len(table) - 4)), tmp_path)
    html = (out / "report.html").read_text()
    assert "Empty ratings, left out: 3." in html
    assert "Left out: failed a check" in html
    assert hashlib.sha256((out / "ratings.csv").read_bytes()).hexdigest() in html
    assert not any(b"A1WORKERID" in path.read_bytes() for path in out.glob("*.*"))
    assert table_in(out / "codebook.csv")["column"].tolist() == list(table_in(out / "ratings.csv"))
    assert r"sys0 $-$ 50\%\_a\&b" in (out / "table.tex").read_text()
    assert "22 participants" in (out / "methods.txt").read_text()
    assert (out / "figures" / "estimates.pdf").read_bytes().startswith(b"%PDF")
    again = command_json("analyze", "--ratings", out / "ratings.csv")["analyses"][0]["contrasts"][0]
    stored = json.loads((out / "results.json").read_text())["analyses"][0]["contrasts"][0]
    assert again["p"] == pytest.approx(stored["p"], rel=1e-4)


@pytest.mark.parametrize(
    ("low", "high", "places"), [(0.04, 0.9, 2), (-0.9, -0.05, 2), (0.06, 0.9, 1), (-0.04, 0.9, 1)]
)
def test_an_interval_that_leaves_out_zero_is_not_rounded_onto_it(low, high, places):
    assert decimals(Interval((low + high) / 2, low, high)) == places
