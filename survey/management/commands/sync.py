import os
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.errors import UserError
lazy from survey.recruiting.prolific_sync import sync


class Command(StudyCommand):
    help = (
        "Free the places of people who left on Prolific, take its time limit for holds, and list "
        "mismatches. Needs PROLIFIC_TOKEN."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--prolific-study", default="", metavar="ID", help="default: as in the links"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        if not (token := os.environ.get("PROLIFIC_TOKEN")):
            raise UserError("set PROLIFIC_TOKEN to an API token from your Prolific account")
        synced = sync(study, token, options["prolific_study"])
        self.say(
            f"Submissions read: {synced.submissions}. Places freed: {synced.freed}.",
            f"Mismatches: {len(synced.mismatches)}",
        )
        self.say(*(f"{who} {what}" for who, what in synced.mismatches))
        self.remark(*synced.notes)
