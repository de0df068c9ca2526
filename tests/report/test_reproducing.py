"""A report's R script, run with the real lmerTest."""

import shutil
import subprocess

import pandas as pd
import pytest

from tests.support.helpers import command, unavailable
from tests.support.ratings import (
    harsh_and_kind_raters,
    save,
    simulated,
    table_in,
    unequal_groups,
    with_failures,
)

TABLES = {
    "two systems": with_failures(simulated()).replace(
        {"sys1": '=ü "NA"', "item 1": "NA", "p3": "007", "p4": "7"}
    ),
    "three": simulated(systems=3, ranks=1, participants=30),
    "six, unbalanced": simulated(systems=6, ranks=1).sample(frac=0.6, random_state=0),
    "no random effects": simulated(participants=1, items=1, each=1, ranks=9).drop(columns="rank"),
    "two optima": harsh_and_kind_raters(),
    "unequal groups": unequal_groups(),
    "between raters": simulated(ranks=1).query("(participant < 'p16') == (system == 'sys1')"),
    "criteria, other items and no test": pd.concat(
        [
            simulated(ranks=1)
            .assign(criterion="=fluency")
            .query("item > 'item 12' or system == 'sys0'"),
            simulated(ranks=1, systems=3, seed=1)
            .assign(criterion="adequacy")
            .query("item == 'item 1' or system != 'sys2'"),
        ]
    ),
}
TOLERANCES = {"estimate": 1e-4, "se": 1e-4, "df": 1e-3, "p": 1e-2, "p_holm": 1e-2}
# Loading lmerTest takes longer than the fits, so one R runs every script, each apart from the rest.
EACH_SCRIPT = "for (script in commandArgs(TRUE)) source(script, new.env(), chdir = TRUE)"


def test_the_r_script_reproduces_every_number_with_lmertest(tmp_path, blank_figures, subtests):
    has_it = ["Rscript", "-e", 'stopifnot(nzchar(system.file(package = "lmerTest")))']
    if not shutil.which("Rscript") or subprocess.run(has_it, capture_output=True).returncode:
        unavailable("R with lmerTest is not installed")
    for name, table in TABLES.items():
        command("analyze", "--ratings", save(table, tmp_path), "--out", name)
    scripts = [f"{name}/reproduce.R" for name in TABLES]
    subprocess.run(["Rscript", "-e", EACH_SCRIPT, *scripts], check=True)
    for name in TABLES:
        with subtests.test(name):
            ours, theirs = table_in(f"{name}/table.csv"), table_in(f"{name}/reproduced.csv")
            assert ours["analysis"].tolist() == theirs["analysis"].tolist()
            for column, tolerance in TOLERANCES.items():
                reported, refitted = (pd.to_numeric(t[column]).tolist() for t in (ours, theirs))
                assert reported == pytest.approx(refitted, rel=tolerance, nan_ok=True)
