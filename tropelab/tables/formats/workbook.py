"""Reads and writes xlsx."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import IO

lazy import openpyxl
lazy from openpyxl import Workbook
lazy from openpyxl.cell.cell import WriteOnlyCell

from tropelab.errors import UserError
from tropelab.tables.formats.rows import MAX_BYTES, MAX_COLUMNS, Rows

MARKER = "[Content_Types].xml"  # The part that tells a workbook from any other zip file.
MAX_UNPACKED_BYTES = 3 * MAX_BYTES
MAX_COMPRESSION = 100  # Real workbooks unpack to about ten times their size.
MAX_SHEET_ROWS = 2**20
MAX_CELL_LENGTH = 32_767  # In UTF-16 units.
# A workbook spells what XML cannot hold as _xFFFF_, and so must escape such a spelling too.
TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
ESCAPED = re.compile("_x(?!0000|[Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")


class Numeral(str):
    """A number among cells of text. A workbook stores it as the number."""


def sheets(name: str, data: bytes) -> list[Rows]:
    damaged = UserError(f"{name} is not a readable xlsx workbook; save it again")
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise damaged from error
    # Sheets are read as a stream, but every other part is held in memory whole.
    unpacked = sum(part.file_size for part in parts)
    held = sum(part.file_size for part in parts if "worksheets/" not in part.filename)
    most = min(MAX_UNPACKED_BYTES, max(MAX_COMPRESSION * len(data), 2**23))
    if unpacked > most or held > MAX_UNPACKED_BYTES // 10:
        raise UserError(f"{name} unpacks to more than the limit; save it as CSV")
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which we skip.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # openpyxl lets its zip and XML parsers' errors through.
        raise damaged from error

    def rows(title: str) -> Rows:
        sheet = book[title]
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows.
        try:
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                if number > MAX_SHEET_ROWS or len(values) > MAX_COLUMNS:
                    raise UserError(
                        f"{name}, row {number}: it lies beyond the limit of "
                        f"{MAX_COLUMNS:,} columns or {MAX_SHEET_ROWS:,} rows"
                    )
                yield number, [_cell_text(value) for value in values]
        except UserError:
            raise
        except Exception as error:
            raise damaged from error

    return [rows(sheet.title) for sheet in book.worksheets]


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return _unescaped(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


@lru_cache(10_000)
def _unescaped(stored: str) -> str:
    text = ESCAPED.sub(lambda found: chr(int(found[1], 16)), stored)
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def write_xlsx(rows: Iterable[Sequence[object]], file: IO[bytes]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: object, number: int) -> object:
        if isinstance(value, Numeral):
            return float(value)
        if not isinstance(value, str):
            return value
        text = TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise UserError(
                f"row {number:,} has a text longer than the {MAX_CELL_LENGTH:,} characters that an "
                "xlsx cell holds; export as CSV"
            )
        if not text.startswith(("=", "#")):
            return text or None
        plain = WriteOnlyCell(sheet, text)
        plain.data_type = "s"  # Otherwise "=1+1" is a formula, and "#N/A" an error.
        return plain

    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_SHEET_ROWS:
                raise UserError(f"a sheet holds at most {MAX_SHEET_ROWS:,} rows; export as CSV")
            sheet.append([cell(value, number) for value in row])
    finally:
        book.save(file)  # Only saving removes openpyxl's temporary copy of the rows.
