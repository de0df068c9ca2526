import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import run
from tropelab.errors import UserError
from tropelab.tables.items import ItemRow, read_items
from tropelab.tables.ratings import Scale, read_ratings
from tropelab.tables.read import read_table, trim
from tropelab.tables.source import Source
from tropelab.tables.write import csv_chunks, write_table

CLEAN = (
    "participant,item,system,rating,passed_check\n"
    "007,café noir,null,0,true\n"
    "7,NA,null,12.5,false\n"
    "7,none,other,,false\n"
)
EXPECTED = {
    "participant": ["007", "7", "7"],
    "item": ["café noir", "NA", "none"],
    "system": ["null", "null", "other"],
    "rating": [0, 12.5, None],
    "exclusion_reason": ["", "failed a check", "failed a check"],
}


def ratings(data, name="ratings.csv", headings=None):
    data = data.encode() if isinstance(data, str) else data
    return read_ratings(Source(name, data), Scale(), headings or {})


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SHEET = [
    ["My ratings"],
    [],
    ["Participant", "Item", "System", "Rating", "Passed check"],
    ["007", "café noir", "null", 0, True],
    [7, "NA", "null", 12.5, False],
    [7.0, "none", "other", None, 0],
]
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("12.5", "12,5"),
    "quoted decimal comma": CLEAN.replace("12.5", '"12,5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("rating,passed_check", "RATING,Passed Check"),
    "system in another case": CLEAN.replace("NA,null", "NA,NULL"),
    "system with a full stop": CLEAN.replace("NA,null", "NA,ｎｕｌｌ."),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "empty rows": "\n,,,,\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": 'sep=,\n"Ratings", wave 2\n\n' + CLEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header repeated": CLEAN + CLEAN.partition("\n")[0],
    "yes and 0": CLEAN.replace("true", "Yes").replace("false", "0"),
    "NA for no rating": CLEAN.replace(",,false", ",NA,FALSE"),
    "xlsx": workbook([["Notes"]], SHEET),
}


@pytest.mark.parametrize("data", [CLEAN, *SAVED.values()], ids=["clean", *SAVED])
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    assert ratings(data) == EXPECTED


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("12.5", "8o"), r'ratings.csv, row 3, column rating: "8o" is not a number'),
        (CLEAN.replace("12.5", "999"), "row 3, column rating: .* out of range"),
        (CLEAN.replace("12.5", "inf"), "not a number"),
        (CLEAN.replace("12.5", "1_0"), "not a number"),
        (CLEAN.replace("12.5", "12,5"), "row 3: there are more cells than headings"),
        (CLEAN.replace("none", '"none'), "row 4: a quotation mark"),
        (CLEAN.replace("other", ""), "row 4, column system: the cell is empty"),
        (CLEAN.replace("true", "maybe"), "neither true nor false"),
        (CLEAN.replace(",,false", ",,true"), "row 4, column passed_check: it differs from row 3"),
        (CLEAN.replace("007", "x").replace("7,NA", "X,NA"), "differ only in case"),
        (CLEAN.replace("rating", "score"), 'no column "rating"; it has "participant"'),
        (CLEAN.replace("passed_check", "Rating"), "two columns named"),
        (CLEAN.replace("none", "x" * 200_000), "longer than the limit"),
        (CLEAN.replace("none", "no\0ne"), "NUL"),
        (CLEAN.partition("\n")[0], "no rows"),
        ("", "is empty"),
        (workbook(SHEET, SHEET), "several sheets"),
        (workbook(SHEET)[:300], "not a readable xlsx"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_file_is_named_by_row_and_column(data, message):
    with pytest.raises(UserError, match=message):
        ratings(data)


def test_other_headings_can_be_mapped():
    data = CLEAN.replace("participant", "WorkerId")
    assert ratings(data, headings={"participant": "workerid"}) == EXPECTED


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("list.txt", b"fiery temper\n\n  life, a river \n"),
        ("list.txt", b"Metaphors\nfiery temper\nlife, a river"),
        ("list.csv", b'fiery temper\n"life, a river"\n'),
        ("table.csv", b"item\nfiery temper\nlife, a river\n"),
        ("table.csv", b'id,Item\n1,fiery temper\n2,"life, a river"\n'),
        ("list.xlsx", workbook([["fiery temper"], [], ["life, a river"]])),
    ],
    ids=range(6),
)
def test_items_come_as_a_table_or_a_plain_list(name, data):
    assert read_items(Source(name, data)) == [ItemRow("fiery temper"), ItemRow("life, a river")]


def test_a_table_without_an_item_column_is_not_taken_for_a_list():
    with pytest.raises(UserError, match='no column "item"'):
        read_items(Source("items.csv", b"stimulus,target\nfiery temper,temper\n"))


cells = st.text("ab =+-@'\",;\t\n0é汉😀", min_size=1).map(trim).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(["csv", "xlsx"]))
def test_what_is_written_reads_back_the_same(tmp_path, rows, kind):
    write_table([("first", "second"), *rows], tmp_path / f"table.{kind}")
    table = read_table(Source.open(tmp_path / f"table.{kind}"), ["first", "second"])
    assert list(zip(*table.columns.values(), strict=True)) == rows


def test_a_formula_stays_text_and_excel_is_told_the_encoding(tmp_path):
    rows = [("text", "number"), ("=1+1", -5), ("汉", 0)]
    assert "".join(csv_chunks(rows)) == "text,number\n'=1+1,-5\n汉,0\n"
    write_table(rows, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    write_table(rows, tmp_path / "t.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_accents_chinese_and_emoji_survive_under_a_c_locale(transactional_db, study_file):
    text, ascii_only = "café 汉字 😀", {"LC_ALL": "C", "PYTHONCOERCECLOCALE": 0, "PYTHONUTF8": 0}
    path = study_file(items=[text], items_per_participant=1, title=text)
    for arguments in (["load_study", path], ["simulate", "trial"], ["print_study", "trial"]):
        assert run(*arguments, **ascii_only).returncode == 0
    assert f",{text}," in run("export", "trial", **ascii_only).stdout
    assert text in Path("trial.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("title", ["Metaphors", "Items,,", "Metaphors,\n\nby the lab"])
def test_a_title_that_looks_like_a_heading_is_not_the_header(title):
    table = Source("items.csv", f"{title}\nitem,target,source\nhot air,air,hot\n".encode())
    assert read_items(table) == [ItemRow("hot air", "air", "hot")]
    assert read_items(Source("items.csv", b"Items\nitem\nhot air")) == [ItemRow("hot air")]


def test_a_text_file_with_columns_is_not_taken_for_a_list():
    with pytest.raises(UserError, match='no column "item"'):
        read_items(Source("items.txt", b"fiery temper\t12\nhot air\t3\n"))


def test_an_empty_column_of_reasons_does_not_cancel_the_check():
    assert (
        ratings(CLEAN.replace("\n", ",\n").replace("check,", "check,exclusion_reason")) == EXPECTED
    )
