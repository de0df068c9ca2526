from typing import Any

from django.core.management.base import CommandParser

from tropelab.management import base
from tropelab.survey.models import Study


class Command(base.StudyCommand):
    help = "Raise the number of usable participants wanted, or the cap on completions."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("participants", type=base.positive, help="the new total")
        parser.add_argument(
            "--max-completions", type=base.positive, metavar="N", help="the new cap"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        from tropelab.survey.control import enlarge

        enlarge(study, options["participants"], options["max_completions"])
        study.refresh_from_db()
        self.say(f"{study} wants {study.participants:,}, with a cap of {study.max_completions:,}.")
