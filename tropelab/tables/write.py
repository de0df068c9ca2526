"""Writes rows as CSV or xlsx, so that text stays text in a spreadsheet."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from tropelab.errors import UserError
from tropelab.tables.formats.workbook import write_xlsx

Row = Sequence[object]

BOM = "\ufeff"  # Without it Excel reads UTF-8 in the local code page.
SQLITE = b"SQLite format 3\0"
FORMULA = re.compile(r"'*[=+\-@\t\r]")
NEGATIVE = re.compile(r"-([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def guard(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if FORMULA.match(text) and not NEGATIVE.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def csv_chunks(rows: Iterable[Row]) -> Iterator[str]:
    rows = iter(rows)
    while batch := list(islice(rows, 2000)):
        chunk = io.StringIO()
        csv.writer(chunk, lineterminator="\n").writerows(map(_csv_cell, row) for row in batch)
        yield chunk.getvalue()


def as_csv(rows: Iterable[Row]) -> bytes:
    return b"".join([BOM.encode(), *(chunk.encode() for chunk in csv_chunks(rows))])


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return guard(value) if isinstance(value, str) else value


def write_table(rows: Iterable[Row], path: Path) -> None:
    """Writes xlsx if the name ends so, and otherwise CSV."""
    with replacing(path) as file:
        if path.suffix.lower() == ".xlsx":
            write_xlsx(rows, file)
        else:
            file.write(BOM.encode())
            file.writelines(chunk.encode() for chunk in csv_chunks(rows))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it has been written whole.

    A link is followed, and an earlier file's permissions are kept. A pipe is simply written to.
    """
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        if target.exists() and _is_database(target):
            raise UserError(f"{path} is a database, and is not replaced; choose another name")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE
