from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.recruiting.links import base_url
lazy from survey.taking.preview import preview_path


class Command(StudyCommand):
    help = "Print a link that shows a study as participants will see it, and stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--port", type=int, default=8000, help="where `serve` listens; default: 8000"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        self.say(base_url(options["port"]) + preview_path(study))
