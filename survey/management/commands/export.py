from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.errors import UserError
lazy from survey.exports.tables import answer_tables, tables_of, with_ratings


class Command(StudyCommand):
    help = "Write a study's ratings as a long table, by default as CSV on standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        table = parser.add_mutually_exclusive_group().add_argument
        table("--choices", action="store_true", help="the answers to pairs and rankings instead")
        table("--texts", action="store_true", help="the typed answers instead")
        table("--candidates", action="store_true", help="the candidates instead")
        table("--participants", action="store_true", help="one row for each participant instead")
        parser.add_argument("--out", type=Path, metavar="PATH", help="a .csv or .xlsx file")

    def handle_study(self, study: Study, *, out: Path | None, **options: Any) -> None:
        flags = ("choices", "texts", "candidates", "participants")
        name, filled = (
            next((flag for flag in flags if options[flag]), "ratings"),
            answer_tables(study),
        )
        if name not in tables_of(study):
            raise UserError(f"{study} asks for no {name}; {_where(filled)}")
        subject = f"the {name} of {study.dated}"  # As named, so real ones may replace simulated.
        # Participants who have not answered yet are still the study's own.
        if name in filled or (name == "participants" and study.is_draft):
            study = with_ratings(study)
        if study.is_simulated and name != "candidates":
            self.remark(f"These {name} are SIMULATED: they come from {study}.")
        if name in filled and (others := [other for other in filled if other != name]):
            self.remark(f"The study has more answers: {_where(others)}.")
        self.put_table(tables_of(study)[name](study), out, subject)


def _where(tables: Iterable[str]) -> str:
    ways = (
        f"its {t} with --{t}" if t != "ratings" else "its ratings with no option" for t in tables
    )
    return f"export {' and '.join(ways)}"
