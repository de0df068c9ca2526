"""What the commands that work on a stored study share."""

from typing import Any

from django.core.management.base import CommandParser

from survey.models import Study
from tropelab.site.management.base import Command
lazy from survey.studies import find_study
lazy from tropelab.site.database import ensure_database


class StudyCommand(Command):
    """A command whose first argument is a study's slug."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", help="the study's slug")

    def handle(self, *, study: str, **options: Any) -> None:
        self.handle_study(stored_study(study), **options)

    def handle_study(self, study: Study, *args: Any, **options: Any) -> None:
        raise NotImplementedError


def stored_study(slug: str) -> Study:
    ensure_database()
    return find_study(slug)
