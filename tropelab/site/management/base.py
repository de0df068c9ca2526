"""What Tropelab's commands share."""

import json
from argparse import ArgumentTypeError
from collections.abc import Iterable, Sequence
from pathlib import Path

from django.core.management.base import BaseCommand

from tropelab.display import Grid
from tropelab.site.management.outputs import own_file
from tropelab.tables.write import Row, csv_chunks, replacing, write_table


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

    def put_table(self, rows: Iterable[Row], out: Path | None, subject: str) -> None:
        """To a file, or as CSV to standard output."""
        if out:
            with own_file(out, subject):
                write_table(rows, out)
            if out.suffix.lower() not in ("", ".csv", ".xlsx"):
                self.remark(f"{out} is CSV, whatever its ending says.")
        else:
            for chunk in csv_chunks(rows):
                self.stdout.write(chunk, ending="")

    def put_page(self, page: str, out: Path, subject: str) -> None:
        with own_file(out, subject), replacing(out) as file:
            file.write(page.encode())
        self.say(str(out))

    def say_table(self, rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
        """Aligns the first columns to the left, and the rest to the right."""
        self.say(str(Grid(rows, text_columns)))


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
