from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.site.management import base
lazy from survey.monitoring.control import enlarge, status_after_enlarging


class Command(StudyCommand):
    help = "Raise the number of usable participants wanted, or an open link's cap on completions."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("participants", type=base.positive, help="the new total")
        parser.add_argument(
            "--max-completions",
            type=base.positive,
            metavar="N",
            help="the new cap, on an open link",
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        study = enlarge(study, options["participants"], options["max_completions"])
        status = status_after_enlarging(study)
        if study.cap:
            self.say(f"{study} wants {study.participants:,}, with a cap of {study.cap:,}.", *status)
            return
        recruiter = study.design.recruiter.label
        self.say(
            f"{study} wants {study.participants:,}. Open the places on {recruiter} too.", *status
        )
        if options["max_completions"]:
            self.remark(f"--max-completions was not used: {recruiter} decides how many take part.")
