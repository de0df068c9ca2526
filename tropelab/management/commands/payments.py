from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.management import base
from tropelab.survey.models import Study


class Command(base.StudyCommand):
    help = "List everyone who finished, one ID a line, to paste into the recruiter's bulk approval."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--out", type=Path, metavar="PATH", help="a table, with the link's other IDs too"
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        from tropelab.survey.standing import payees, payment_rows

        if options["out"]:
            self.put_table(payment_rows(study), options["out"])
        else:
            self.say(*payees(study))
