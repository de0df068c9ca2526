from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Candidate, Failure, Study
from tropelab.errors import quote
from tropelab.site.management import base
lazy from modelruns.generate import generate
lazy from modelruns.runs import cancel_runs, remarks


class Command(StudyCommand):
    help = "Run a draft's models and store their candidates. Only what changed is redone."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--afresh", action="store_true", help="redo everything")
        parser.add_argument("--cancel", action="store_true", help="stop the runs under way")
        parser.add_argument("--chunk-size", type=base.positive, metavar="N", help="items a task")

    def handle_study(self, study: Study, *, afresh: bool, **options: Any) -> None:
        if options["cancel"]:
            self.say(f"Cancelled {cancel_runs(study)} chunks. Generating again resumes the run.")
            return
        generate(study, options["chunk_size"], afresh)
        self.remark(*remarks(study))
        for failure in Failure.objects.filter(item__study=study).select_related("item", "system"):
            self.remark(f"{failure.system} skipped {quote(failure.item.text)}: {failure}")
        self.say(
            f"{study} has {Candidate.objects.filter(item__study=study).count():,} candidates.",
            f"Read them with `tropelab export {study} --candidates`. Next: tropelab launch {study}",
        )
