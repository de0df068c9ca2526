from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.design.printout import printed


class Command(StudyCommand):
    help = "Write the whole study as one HTML file, for an ethics board."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", type=Path, metavar="FILE", help="default: STUDY.html")

    def handle_study(self, study: Study, **options: Any) -> None:
        path = options["out"] or Path(f"{study}.html")
        self.put_page(printed(study), path, f"the printout of {study.dated}")
