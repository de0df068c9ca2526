from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.design.drafts import redraft


class Command(StudyCommand):
    help = "Make a new draft with a study's design, items and candidates, and none of its data."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("slug", help="the copy's slug")
        parser.add_argument(
            "--bar", action="store_true", help="turn away the original's participants"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        copy = redraft(study, options["slug"], options["bar"])
        self.say(f"Saved the draft {copy}. Next: tropelab launch {copy}")
