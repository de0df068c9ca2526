from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import counted
from tropelab.site.management import base
lazy from modelruns.runs import needs_generating
lazy from modelruns.studyfiles import load_study
lazy from tropelab.site.database import ensure_database


class Command(base.Command):
    help = "Create or update a draft from a study file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a TOML study file")
        parser.add_argument("--encoding", metavar="NAME", help="of its tables; by default UTF-8")

    def handle(self, *, file: Path, **options: Any) -> None:
        ensure_database()
        study = load_study(file, encoding=options["encoding"])
        systems = ", ".join(system.name for system in study.systems.all()) or "none"
        self.say(
            f"Saved the draft {study}: {counted(study.items.count(), 'item')}; systems: {systems}.",
            f"Next: tropelab {'generate' if needs_generating(study) else 'launch'} {study}",
        )
