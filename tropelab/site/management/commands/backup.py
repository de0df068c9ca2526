from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.site.management import base
lazy from tropelab.site.backup import back_up


class Command(base.Command):
    help = "Copy the SQLite database to a file, safely, while the study runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file")

    def handle(self, *, file: Path, **options: Any) -> None:
        back_up(file)
        self.say(f"Saved {file}. It holds recruiters' IDs, so keep it private.")
