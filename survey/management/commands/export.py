from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study


class Command(StudyCommand):
    help = "Write a study's ratings as a long table, by default as CSV on standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        table = parser.add_mutually_exclusive_group().add_argument
        table("--candidates", action="store_true", help="the candidates instead")
        table("--participants", action="store_true", help="one row for each participant instead")
        parser.add_argument("--out", type=Path, metavar="PATH", help="a .csv or .xlsx file")

    def handle_study(self, study: Study, *, out: Path | None, **options: Any) -> None:
        from survey import exports

        if options["candidates"]:
            rows = exports.candidate_rows(study)
        elif options["participants"] and not study.is_draft:  # They need not have rated yet.
            rows = exports.participant_rows(study)
        else:
            rated = exports.with_ratings(study)
            if rated.is_simulated:
                self.remark(f"These ratings are SIMULATED: they come from {rated}.")
            table = exports.participant_rows if options["participants"] else exports.rating_rows
            rows = table(rated)
        self.put_table(rows, out)
