from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from analysis.preregistration import preregistration


class Command(StudyCommand):
    help = "Write a study's design, size, exclusions and analysis as one HTML file, to preregister."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--difference", type=float, help="to state the power for, as in `power`")
        add("--out", type=Path, metavar="FILE", help="default: STUDY-preregistration.html")

    def handle_study(self, study: Study, **options: Any) -> None:
        page = preregistration(study, options["difference"])
        path = options["out"] or Path(f"{study}-preregistration.html")
        self.put_page(page, path, f"the preregistration of {study.dated}")
