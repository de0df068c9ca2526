"""Rows from text whose cells stand between commas, tabs or the like."""

import csv
import re
from collections.abc import Iterator

from tropelab.errors import UserError
from tropelab.tables.formats.rows import Rows

# No real file holds this character, so it reads a one-column file with its commas intact.
NO_SEPARATOR = "\x1f"
SEPARATORS = (NO_SEPARATOR, ",", "\t", ";", "|")
REMEDY = 'put quotation marks around the cell, and write the one inside it twice ("")'


def split(name: str, text: str, separator: str) -> Rows:
    is_all_quoted = re.match(rf'("[^"\n]*"{re.escape(separator)}?)++\n', text) is not None
    is_literal = not is_all_quoted and _quotes_are_text(text, separator)
    lines: list[str] = []  # Those of the row being read.
    reader = csv.reader(
        _lines(text, lines),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if len(lines) > 1 and not is_all_quoted and _look_like_rows(lines, cells, separator):
                raise UserError(
                    f"{name}, row {number}: a quotation mark joins {len(lines):,} lines that look "
                    f"like rows of their own. If they are, {REMEDY}. If they are one text, save "
                    "the table as xlsx or JSON"
                )
            lines.clear()
            yield number, cells
    except csv.Error as error:
        problem = f"a quotation mark is out of place; {REMEDY}"
        if "field limit" in str(error):
            problem = (
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters, "
                "or a quotation mark is never closed"
            )
        raise UserError(f"{name}, row {number + 1}: {problem}") from error


def _quotes_are_text(text: str, separator: str) -> bool:
    """Tabs and single columns are written both ways: by CSV's rules, and with no quoting at all.

    A program that follows those rules quotes a cell only if it holds a separator, a line break
    or a quotation mark, and leaves no quotation mark outside such a cell.
    """
    if separator not in ("\t", NO_SEPARATOR):
        return False
    quoted_cell = rf'(?<![^\n{separator}])"((?:[^"]++|"")*+)"(?![^\n{separator}])'
    marks, is_needless = 0, False
    for found in re.finditer(quoted_cell, text):
        if re.search(r'["\t\n]', found[1]):
            return False
        marks += 2
        is_needless = is_needless or bool(re.fullmatch(r"[^,;]+", found[1]))
    return is_needless or text.count('"') > marks


def _look_like_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether the first line is a whole row, and most of the others are punctuated just like it."""
    first, *others = (
        (line.count(separator), line.count(f"{separator} "), line[0].isspace())
        for line in lines
        if line.strip()
    )
    return first[0] >= len(cells) - 1 and others.count(first) > len(others) / 2


def _lines(text: str, given: list[str]) -> Iterator[str]:
    """One at a time, each also added to `given`. StringIO would copy the whole text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        given.append(text[start:end])
        yield given[-1]
        start = end
