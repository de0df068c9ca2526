"""A file's bytes, unpacked and decoded, and the ways to see them as rows of cells."""

import codecs
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

import webencodings

from tropelab.errors import Message, UserError, listing, quote
from tropelab.tables.formats import records, separated, workbook
from tropelab.tables.formats.rows import MAX_BYTES, Rows

ZIP, GZIP, OLD_EXCEL = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
# As a chat model or a wiki gives a table. The first line's break stays, and so do row numbers.
FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
TOO_LARGE = f"larger than the limit of {MAX_BYTES // 2**20} MB"


class Undecodable(UserError):
    def __init__(self, problem: str) -> None:
        start = f"{problem}. Save the file as UTF-8, or name its encoding, such as windows-1252"
        super().__init__(
            Message(
                f"{start}: with --encoding or the study file's `encoding` key",
                f"{start}, in the Encoding field",
            )
        )
        self.problem = problem


@dataclass(frozen=True)
class Source:
    """A file, whether it came from a path, an upload or a text box."""

    name: str
    data: bytes
    encoding: str | None = None  # By default UTF-8. A byte-order mark overrules it.
    path: Path | None = None

    @classmethod
    def open(cls, path: str | Path, encoding: str | None = None) -> Source:
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from error
        except ValueError as error:
            raise UserError(f"{str(path)!r} is not a file name") from error
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is {TOO_LARGE}")
        return cls(Path(path).name, data, encoding, Path(path).absolute())

    @cached_property
    def unpacked(self) -> Source:
        """The one file in a zip or gzip archive, or else this file itself."""
        try:
            if self.data.startswith(GZIP):
                name = PurePath(self.name).stem
                data = gzip.GzipFile(fileobj=io.BytesIO(self.data)).read(MAX_BYTES + 1)
            elif self.data.startswith(ZIP):
                name, data = self._unzipped()
            else:
                return self
        except OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error:
            raise UserError(
                f"{self.name} is damaged, incomplete or locked by a password; save it again"
            ) from None
        if len(data) > MAX_BYTES:
            raise UserError(f"unpacked, {self.name} is {TOO_LARGE}")
        return Source(name, data)

    def _unzipped(self) -> tuple[str, bytes]:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        if workbook.MARKER in archive.namelist():
            return self.name, self.data
        names = [
            part.filename
            for part in archive.infolist()
            if not (part.is_dir() or PurePath(part.filename).name.startswith("."))
        ]
        if len(names) != 1:
            raise UserError(
                f"{self.name} holds {listing(names, 4) or 'nothing'}; "
                "give one table, as CSV, xlsx or JSON"
            )
        return names[0], archive.open(names[0]).read(MAX_BYTES + 1)

    @property
    def suffix(self) -> str:
        return PurePath(self.unpacked.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.unpacked.data.startswith(ZIP)

    @property
    def is_records(self) -> bool:
        """Whether its cells come with their headings, as in JSON."""
        if self.is_workbook:
            return False
        return self.suffix in records.SUFFIXES or bool(records.OPENING.match(self.text))

    @cached_property
    def text(self) -> str:
        if self.unpacked.data.startswith(OLD_EXCEL):
            raise UserError(f"{self.name} is an old or locked workbook; save it as xlsx or CSV")
        encoding = named_encoding(self.encoding or "UTF-8")
        try:
            text, _ = webencodings.decode(self.unpacked.data, encoding, errors="strict")
        except UnicodeDecodeError as error:
            row = len(error.object[: error.start + 1].splitlines())
            raise Undecodable(f"{self.name}, row {row}: this is not {encoding.name} text") from None
        if "\0" in text:
            raise Undecodable(f"{self.name} holds NUL bytes, so it is not {encoding.name} text")
        text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
        return fenced[1] if (fenced := FENCED.fullmatch(text)) else text

    def readings(self) -> list[Rows]:
        """The ways to see the file as a table: each sheet, its records, or each separator."""
        if self.is_workbook:
            return workbook.sheets(self.name, self.unpacked.data)
        if self.is_records:
            return [iter(self._records)]
        return [separated.split(self.name, self.text, mark) for mark in separated.SEPARATORS]

    @cached_property
    def _records(self) -> list[tuple[int, list[str]]]:
        return records.as_rows(self.name, self.text)


def named_encoding(name: str) -> webencodings.Encoding:
    try:
        "x".encode(name)  # Python also has codecs that are not for text, such as "hex".
        return webencodings.Encoding(name, codecs.lookup(name))
    except LookupError, ValueError:
        raise UserError(f"there is no encoding {quote(name)}; one is windows-1252") from None
