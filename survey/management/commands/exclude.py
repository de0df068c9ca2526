from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.monitoring.control import decide, find_visit


class Command(StudyCommand):
    help = "Exclude or restore one participant, against the study's rules. Reports will say so."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("participant", help="a pseudonym, such as p0007")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--restore", action="store_true", help="include them instead")

    def handle_study(self, study: Study, **options: Any) -> None:
        visit = find_visit(study, options["participant"])
        self.say(decide(study, visit.number, not options["restore"], options["reason"]).text)
