"""What Tropelab's commands share."""

import json
import os
from argparse import ArgumentTypeError
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from django.core.management.base import BaseCommand

from tropelab.display import Grid
from tropelab.errors import UserError
from tropelab.tables.write import Row, csv_chunks, write_table
lazy from tropelab.tables.formats.source import Source
lazy from tropelab.tables.header import Wanted, find_header

TELLING_COLUMNS = 6  # These first ones tell a table's kind. Later ones may come and go.


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def say(self, *lines: str) -> None:
        for line in lines:
            self.stdout.write(line)

    def remark(self, *lines: str) -> None:
        """For a person to read, where it cannot get into piped output."""
        for line in lines:
            self.stderr.write(line, style_func=str)

    def say_json(self, data: object) -> None:
        self.say(json.dumps(data, ensure_ascii=False, allow_nan=False))

    def put_table(self, rows: Iterable[Row], out: Path | None) -> None:
        """To a file, or as CSV to standard output."""
        if out:
            header = next(rows := iter(rows))
            refuse_another_kind(out, header[:TELLING_COLUMNS])
            write_table(chain([header], rows), out)
        else:
            for chunk in csv_chunks(rows):
                self.stdout.write(chunk, ending="")

    def say_table(self, rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
        """Aligns the first columns to the left, and the rest to the right."""
        self.say(str(Grid(rows, text_columns)))


def refuse_another_kind(out: Path, columns: Row) -> None:
    """A study does not know the files that it came from, so a table replaces only its like."""
    if os.path.isfile(out) and out.stat().st_size:
        try:
            find_header(Source.open(out), Wanted(list(map(str, columns))))
        except UserError:
            raise UserError(
                f"--out would replace {out}, which does not look like an earlier table of this "
                "kind; name another file, or delete that one"
            ) from None


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
