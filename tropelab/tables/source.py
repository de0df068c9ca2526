"""A file's bytes as rows of cells."""

import csv
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bs4.dammit import UnicodeDammit

from tropelab.errors import UserError
from tropelab.tables.write import MAX_SHEET_ROWS

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 3 * MAX_BYTES
MAX_COMPRESSION = 100  # Real workbooks unpack to about ten times their size.
MAX_COLUMNS = 1000
# No real file holds this character, so it reads a one-column file with its commas intact.
NO_SEPARATOR = "\x1f"
SEPARATORS = (NO_SEPARATOR, ",", "\t", ";", "|")

Rows = Iterator[tuple[int, list[str]]]  # Numbered as a spreadsheet numbers them.


@dataclass(frozen=True)
class Source:
    """A file, whether it came from a path, an upload or a text box."""

    name: str
    data: bytes

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from error
        except ValueError as error:
            raise UserError(f"{str(path)!r} is not a file name") from error
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB")
        return cls(Path(path).name, data)

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        text = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if text is None or "\0" in text:
            raise UserError(
                f"{self.name} holds NUL bytes, so it is not plain text; save it as UTF-8 or xlsx"
            )
        return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")

    def readings(self) -> list[Rows]:
        """The ways to see the file as a table: each sheet, or each separator."""
        if self.is_workbook:
            return self._sheets()
        return [self._split(self.text, separator) for separator in SEPARATORS]

    def _split(self, text: str, separator: str) -> Rows:
        reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error as error:
            problem = (
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
                if "field limit" in str(error)
                else 'a quotation mark is out of place; inside a quoted cell, write it twice ("")'
            )
            raise UserError(f"{self.name}, row {number + 1}: {problem}") from error

    def _sheets(self) -> list[Rows]:
        import openpyxl

        damaged = UserError(f"{self.name} is not a readable xlsx workbook; save it again")
        try:
            parts = zipfile.ZipFile(self._file()).infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise damaged from error
        # Sheets are read as a stream, but every other part is held in memory whole.
        unpacked = sum(part.file_size for part in parts)
        held = sum(part.file_size for part in parts if "worksheets/" not in part.filename)
        most = min(MAX_UNPACKED_BYTES, max(MAX_COMPRESSION * len(self.data), 2**23))
        if unpacked > most or held > MAX_UNPACKED_BYTES // 10:
            raise UserError(f"{self.name} unpacks to more than the limit; save it as CSV")
        try:
            with warnings.catch_warnings(action="ignore"):  # About styles, which we skip.
                book = openpyxl.load_workbook(self._file(), read_only=True, data_only=True)
        except Exception as error:  # openpyxl lets its zip and XML parsers' errors through.
            raise damaged from error

        def rows(name: str) -> Rows:
            sheet = book[name]
            sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows.
            try:
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    if number > MAX_SHEET_ROWS or len(values) > MAX_COLUMNS:
                        raise UserError(
                            f"{self.name}, row {number}: it lies beyond the limit of "
                            f"{MAX_COLUMNS:,} columns or {MAX_SHEET_ROWS:,} rows"
                        )
                    yield number, [_cell_text(value) for value in values]
            except UserError:
                raise
            except Exception as error:
                raise damaged from error

        return [rows(sheet.title) for sheet in book.worksheets]

    def _file(self) -> io.BytesIO:
        return io.BytesIO(self.data)


def _lines(text: str) -> Iterator[str]:
    """Lines one at a time; StringIO would copy the text at four bytes a character."""
    start = 0
    while end := text.find("\n", start) + 1:
        yield text[start:end]
        start = end
    yield text[start:]


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value))
