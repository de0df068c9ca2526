from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from analysis.erasing import erase
lazy from survey.monitoring.control import find_visit


class Command(StudyCommand):
    help = (
        "Delete all of one participant's data. They leave the payment list too, so pay them first."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "participant", help="their recruiter's ID, completion code or pseudonym"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        erase(study, find_visit(study, options["participant"]).number)
        self.say("Erased. Exports, reports and backups made earlier may still hold their data.")
