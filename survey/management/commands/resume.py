from typing import Any

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.monitoring.control import set_status


class Command(StudyCommand):
    help = "Take participants again."

    def handle_study(self, study: Study, **options: Any) -> None:
        set_status(study, Study.Status.OPEN)
        self.say(f"{study} is open.")
