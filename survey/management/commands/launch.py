from typing import Any

from django.core.management.base import CommandParser

from survey.management.base import StudyCommand
from survey.models import Study
from tropelab.errors import UserError, counted, quote
lazy from survey.design.launch import launch, review_study
lazy from survey.recruiting.links import study_link


class Command(StudyCommand):
    help = "Check a draft, freeze its items, candidates, wording and rules, and open it."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--check", action="store_true", help="only report what launch finds")

    def handle_study(self, study: Study, *, check: bool, **options: Any) -> None:
        review = review_study(study) if check else launch(study)
        self.remark(*(f"Left out {quote(i.text)}: {why}" for i, why in review.left_out.items()))
        self.remark(*(f"Warning: {warning}" for warning in review.warnings))
        if review.obstacles:
            raise UserError("; ".join(review.obstacles))
        size = f"{counted(len(review.shown), 'item')}, {counted(study.participants, 'participant')}"
        raters = f"{review.raters} raters an {study.design.cell}"
        self.say(f"{study} is {'ready' if check else 'open'}: {size}, {raters}.")
        if not check:
            self.say(f"While `tropelab serve` runs, its link is {study_link(study)}")
