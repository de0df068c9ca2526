"""What Tropelab's commands share."""

import json
from argparse import ArgumentTypeError
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandParser

from tropelab.errors import UserError
from tropelab.tables.write import Row, csv_chunks, write_table

if TYPE_CHECKING:
    from tropelab.survey.models import Study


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
            write_table(rows, out)
        else:
            for chunk in csv_chunks(rows):
                self.stdout.write(chunk, ending="")

    def say_table(self, rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
        """Aligns the first columns to the left, and the rest to the right."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (
                cell.ljust(width) if place < text_columns else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            )
            self.say("  ".join(cells).rstrip())


class StudyCommand(Command):
    """A command whose first argument is a study's slug."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", help="the study's slug")

    def handle(self, *, study: str, **options: Any) -> None:
        self.handle_study(stored_study(study), **options)

    def handle_study(self, study: "Study", *args: Any, **options: Any) -> None:
        raise NotImplementedError


def stored_study(slug: str) -> "Study":
    from tropelab.database import ensure_database
    from tropelab.survey.studies import find_study

    ensure_database()
    return find_study(slug)


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def column_pairs(given: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
    """What was given as --column NAME=HEADING."""
    pairs = [pair.partition("=")[::2] for pair in given]
    if not all(name in names and heading.strip() for name, heading in pairs):
        raise UserError(f"--column takes NAME=HEADING, for one of {', '.join(names)}")
    return pairs
