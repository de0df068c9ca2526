from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.site.management.outputs import own_file
lazy from survey.design.printout import printed
lazy from tropelab.tables.write import replacing


class Command(StudyCommand):
    help = "Write the whole study as one HTML file, for an ethics board."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", type=Path, metavar="FILE", help="default: STUDY.html")

    def handle_study(self, study: Study, **options: Any) -> None:
        path = options["out"] or Path(f"{study}.html")
        with own_file(path, f"the printout of {study.dated}"), replacing(path) as file:
            file.write(printed(study).encode())
        self.say(str(path))
