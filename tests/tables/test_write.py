import os
import re
import sqlite3

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tropelab.errors import UserError
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.read import read_table
from tropelab.tables.text import trim
from tropelab.tables.write import csv_chunks, guard, write_table

LIKE_ROWS = re.compile(r",.*\n|\n.*,", re.DOTALL)
cells = st.text("ab =+-@'\",;\t\n0é汉😀", min_size=1).map(trim).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(["csv", "xlsx"]))
def test_what_is_written_reads_back_the_same(tmp_path, rows, kind):
    write_table([("first", "second"), *rows], tmp_path / f"table.{kind}")
    try:
        table = read_table(Source.open(tmp_path / f"table.{kind}"), Wanted(["first", "second"]))
    except UserError as error:
        # "a,b\nc,d" looks like rows even to a person. Nothing else may be refused.
        texts = [text for row in rows for text in row]
        if kind == "csv" and "look like rows" in str(error) and any(map(LIKE_ROWS.search, texts)):
            return
        raise
    assert list(zip(*table.columns.values(), strict=True)) == rows


def test_a_formula_stays_text_and_excel_is_told_the_encoding(tmp_path):
    rows = [("text", "number"), ("=1+1", -5), ("汉", 0)]
    assert "".join(csv_chunks(rows)) == "text,number\n'=1+1,-5\n汉,0\n"
    write_table(rows, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    write_table(rows, tmp_path / "t.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("text", ["-1+2", "-1e", "-A1", "-", "-1\n=2", "+1"])
def test_only_a_negative_number_goes_without_an_apostrophe(text):
    numbers = ["-3", "-0.25", "-.5", "-1e-05"]
    assert list(map(guard, [*numbers, text])) == [*numbers, f"'{text}"]


def test_a_workbook_keeps_every_character_or_is_refused(tmp_path):
    odd = ["a\uffffb\ufffe", "bell\x07", "_x0041_", "x" * 32_767]
    write_table([["text"], *([text] for text in odd)], tmp_path / "t.xlsx")
    read = read_table(Source.open(tmp_path / "t.xlsx"), Wanted(["text"])).columns["text"]
    assert read == odd
    with pytest.raises(
        UserError, match=r"row 2 has a text longer than the 32,767 .* export as CSV"
    ):
        write_table([["text"], ["😀" * 16_384]], tmp_path / "long.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]


def test_writing_follows_links_keeps_permissions_and_spares_databases(tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    write_table([["id"]], link)
    assert (link.is_symlink(), private.read_text("utf-8-sig")) == (True, "id\n")
    assert private.stat().st_mode & 0o777 == 0o600
    sqlite3.connect(tmp_path / "data").executescript("CREATE TABLE kept (id)")
    with pytest.raises(UserError, match="is a database"):
        write_table([["id"]], tmp_path / "data")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8-sig") as reader:
        write_table([["id"]], pipe)
        assert (pipe.is_fifo(), reader.read()) == (True, "id\n")
