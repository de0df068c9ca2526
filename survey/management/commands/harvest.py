from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.exports.harvest import harvest, plant


class Command(StudyCommand):
    help = (
        "Turn each item's most frequent typed answers into a system of candidates: in a draft, or "
        "as a table, by default as CSV on standard output."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--criterion", default="", metavar="NAME", help="if several have typed answers")
        add(
            "--top",
            type=int,
            choices=range(1, 21),
            default=2,
            metavar="N",
            help="answers an item; default: 2",
        )
        add("--condition", default="", metavar="NAME", help="take only its items")
        add("--system", default="people", metavar="NAME", help="default: people")
        add = parser.add_mutually_exclusive_group().add_argument
        add("--into", metavar="SLUG", help="a draft; if there is none, one with the study's items")
        add("--out", type=Path, metavar="PATH", help="a .csv or .xlsx file")

    def handle_study(self, study: Study, *, into: str | None, **options: Any) -> None:
        found = harvest(
            study, *(options[key] for key in ("criterion", "top", "system", "condition"))
        )
        self.remark(*found.notes)
        if into:
            draft, notes = plant(study, into, found)
            self.remark(*notes)
            self.say(
                f"Saved the draft {draft}; systems: {', '.join(map(str, draft.systems.all()))}."
            )
            return
        rows = ((*row[:4], dict(row.carried)["given_by"]) for row in found.candidates)
        table = [("item", "system", "rank", "candidate", "given_by"), *rows]
        self.put_table(table, options["out"], f"the harvest of {study.dated}")
