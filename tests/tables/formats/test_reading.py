import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest

from tests.support.helpers import run
from tests.support.tables import CLEAN, SHEET, ratings, workbook
from tropelab.errors import UserError
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.read import read_table

EXPECTED = {
    "participant": ["007", "7", "7"],
    "item": ["café noir", "NA", "none"],
    "system": ["null", "null", "other"],
    "rating": [0, 12.5, None],
    "criterion": ["", "", ""],
    "exclusion_reason": ["", "failed a check", "failed a check"],
}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


RECORDS = [
    {
        "participant": "007",
        "item": "café noir",
        "system": "null",
        "rating": 0,
        "passed_check": True,
    },
    {"participant": 7, "system": "null", "item": "NA", "rating": 12.5, "passed_check": False},
    {"participant": 7, "item": "none", "system": "other", "passed_check": 0, "more": {"a": [1]}},
]
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("12.5", "12,5"),
    "quoted decimal comma": CLEAN.replace("12.5", '"12,5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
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
    "zipped": zipped({"job/r.csv": CLEAN, "__MACOSX/job/._r.csv": "\0", "job/": ""}),
    "zipped xlsx": zipped({"r.xlsx": workbook(SHEET)}),
    "gzipped": gzip.compress(CLEAN.encode()),
    "JSON": json.dumps(RECORDS, indent=2),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)),
    "a column twice": "\n".join(f"{row},{row.split(',')[0]}" for row in CLEAN.splitlines()),
    "three headers": CLEAN.replace(
        "check\n", 'check\nWho,What,Which,How good?,OK?\n"{""ImportId"":""a""}",b,c,d,e\n'
    ),
    "rows that are no ratings": CLEAN + '7,,,"{""Q0"":""fine""}",\n7,NA,NA,NA,NA\n',
    "every cell quoted, with tabs": "".join(
        '"' + row.replace(",", '"\t"') + '"\n' for row in CLEAN.splitlines()
    ),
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
        (workbook(SHEET)[:300], "damaged"),
        (CLEAN.encode("cp1252"), "row 2: this is not UTF-8 text. Save the file as UTF-8, or name"),
        (CLEAN.encode().replace(b"none", b"caf\xc3"), "row 4: this is not UTF-8"),
        (CLEAN.encode("utf-16-le").replace(b"\xe9", b"e"), "NUL bytes"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), 'holds "a.csv", "b.csv"; give one table'),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (json.dumps(RECORDS)[:-1], "line 1: this is not valid JSON"),
        (json.dumps([*RECORDS, 5]), "row 4: this is not a record"),
        (json.dumps(RECORDS).replace("none", r"\ud800"), "row 3: it holds a NUL or half"),
        (json.dumps(RECORDS).replace("more", "item"), 'two values for "item"'),
        ('[{"a": ' + "[" * 100_000, "nested too deeply"),
        ("id,seg1_a,seg1_b\nr1,5,6\n", "one row for each answer"),
        (
            CLEAN.replace("café", '"café').replace("none", 'none"'),
            "row 2: a quotation mark joins 3",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and len(value) < 80 else "",
)
def test_a_bad_file_is_named_by_row_and_column(data, message):
    with pytest.raises(UserError, match=message):
        ratings(data)


def test_another_encoding_is_read_when_it_is_named():
    russian = CLEAN.replace("café noir", "ледяной взгляд")
    assert ratings(russian.encode("cp1251"), encoding="windows-1251") == ratings(russian)
    assert ratings(CLEAN.encode("utf-8-sig"), encoding="windows-1251") == EXPECTED
    for name in ("klingon", "hex"):
        with pytest.raises(UserError, match="there is no encoding"):
            ratings(CLEAN, encoding=name)


def test_an_archive_that_unpacks_beyond_the_limit_is_refused():
    with pytest.raises(UserError, match=r"unpacked, ratings\.csv is larger than the limit"):
        ratings(gzip.compress(b"\n" * 2**24) * 600)


def texts(data):
    table = read_table(Source("outputs.txt", data.encode()), Wanted(["candidate"]))
    return table.texts("candidate", may_be_empty=True)


@pytest.mark.parametrize(
    "written",
    [['"Come in," said the cook.', '"Go."'], ['"Hello."', "Hi."], ['"We sail.', 'A 5" nail']],
)
def test_between_tabs_a_quotation_mark_that_quotes_no_cell_is_text(written):
    assert texts("item\tcandidate\n" + "".join(f"s1\t{text}\n" for text in written)) == written


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        "    if x:\n        return f(a,b)",
        "def f():\n\treturn 1\n\treturn 2",
        "Rain,\nwind, snow; hail",
    ],
)
def test_a_text_of_several_lines_keeps_its_lines_and_indentation(separator, text):
    assert texts(f'item{separator}candidate\ns1{separator}"{text}"\n') == [text]


def test_in_json_nan_is_an_empty_cell_and_a_list_is_no_text():
    assert texts('{"candidate": NaN, "n": 1}\n{"candidate": "NaN"}') == ["", "NaN"]
    with pytest.raises(UserError, match="row 2, column candidate: this is a list or a record"):
        texts('{"candidate": "[a]"}\n{"candidate": ["a", "b"]}')


def test_accents_chinese_and_emoji_survive_under_a_c_locale(transactional_db, study_file):
    text, ascii_only = "café 汉字 😀", {"LC_ALL": "C", "PYTHONCOERCECLOCALE": 0, "PYTHONUTF8": 0}
    path = study_file(items=[text], items_per_participant=1, title=text)
    for arguments in (["load_study", path], ["simulate", "trial"], ["print_study", "trial"]):
        assert run(*arguments, **ascii_only).returncode == 0
    assert f",{text}," in run("export", "trial", **ascii_only).stdout
    assert text in Path("trial.html").read_text(encoding="utf-8")


def test_an_empty_column_of_reasons_does_not_cancel_the_check():
    assert (
        ratings(CLEAN.replace("\n", ",\n").replace("check,", "check,exclusion_reason")) == EXPECTED
    )
