from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.errors import UserError
lazy from survey.exports.participants import flags_text
lazy from survey.recruiting.payments import payees, payment_rows, with_amounts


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
        parser.add_argument(
            "--screened-out",
            action="store_true",
            help="list those who were screened out instead, each with the amount",
        )

    def handle_study(self, study: Study, *, screened_out: bool, **options: Any) -> None:
        design = study.design
        if screened_out and not design.screening:
            raise UserError(f"{study} screens nobody out")
        if screened_out:
            self.remark(design.recruiter.screening_advice)
        elif study.screened_out and (others := payees(study, screened_out=True).count()):
            self.remark(f"Screened out, and listed apart by --screened-out: {others:,}.")
        if options["out"]:
            who = "were screened out of" if screened_out else "finished"
            subject = f"the list of those who {who} {study.dated}"
            self.put_table(payment_rows(study, screened_out), options["out"], subject)
            return
        people = list(payees(study, screened_out))
        names = [who for who, _ in people]
        self.say(*(with_amounts(study, names) if screened_out else names))
        if flagged := [f"{who}  {flags_text(flags)}" for who, flags in people if flags]:
            self.remark(f"Flagged, {len(flagged):,} of the {len(people):,} listed:", *flagged)
