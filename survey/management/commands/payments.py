from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.exports.participants import flags_text
lazy from survey.recruiting.payments import payees, payment_rows


class Command(StudyCommand):
    help = (
        "List everyone who finished, one ID a line, to paste into the recruiter's bulk approval. "
        "Their flags go to standard error."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--out", type=Path, metavar="PATH", help="a table, with flags and the link's other IDs"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        if options["out"]:
            self.put_table(payment_rows(study), options["out"])
            return
        people = list(payees(study))
        self.say(*(who for who, _ in people))
        if flagged := [f"{who}  {flags_text(flags)}" for who, flags in people if flags]:
            self.remark(f"Flagged, {len(flagged):,} of the {len(people):,} listed:", *flagged)
