from pathlib import Path

import pytest

from tests.support.helpers import answer, command, join
from tropelab.errors import UserError

TABLES = [["export"], ["export", "--candidates"], ["export", "--participants"], ["payments"]]


@pytest.fixture(autouse=True)
def study(open_study):
    study = open_study()
    answer(join(study, "first"))
    return study


@pytest.mark.parametrize("table", TABLES, ids=" ".join)
def test_a_table_replaces_its_like_and_nothing_else(study, table):
    Path("empty.csv").touch()
    for name in ("table.csv", "table.xlsx", "empty.csv"):
        command(*table, "trial", "--out", name)
    answer(join(study, "second"))
    for name in ("table.csv", "table.xlsx", "new.csv"):
        command(*table, "trial", "--out", name)
    assert Path("table.csv").read_bytes() == Path("new.csv").read_bytes()

    Path("scored.csv").write_text("item,system,rank,candidate,score\na,b,1,c,0.5\n")
    Path("paid-for.csv").write_text("participant,item,system,rating\np,a,b,50\n")
    for path in map(Path, ("words.csv", "items.txt", "study.toml", "scored.csv", "paid-for.csv")):
        before = path.read_bytes()
        with pytest.raises(UserError, match="earlier table of this kind"):
            command(*table, "trial", "--out", path)
        assert path.read_bytes() == before
