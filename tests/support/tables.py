"""One small table of ratings, as text and as a sheet."""

import io

import openpyxl

from tropelab.tables.formats.source import Source
from tropelab.tables.ratings.reader import read_ratings
from tropelab.tables.ratings.shapes import Layout

CLEAN = (
    "participant,item,system,rating,passed_check\n"
    "007,café noir,null,0,true\n"
    "7,NA,null,12.5,false\n"
    "7,none,other,,false\n"
)
SHEET = [
    ["My ratings"],
    [],
    ["Participant", "Item", "System", "Rating", "Passed check"],
    ["007", "café noir", "null", 0, True],
    [7, "NA", "null", 12.5, False],
    [7.0, "none", "other", None, 0],
]


def ratings(data, name="ratings.csv", encoding=None, **layout):
    data = data.encode() if isinstance(data, str) else data
    return read_ratings(Source(name, data, encoding), Layout(**layout))[0]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
