from typing import Any

from survey.management.base import StudyCommand
from survey.models import Study


class Command(StudyCommand):
    help = "Take participants again."

    def handle_study(self, study: Study, **options: Any) -> None:
        from survey.monitoring.control import set_status

        set_status(study, Study.Status.OPEN)
        self.say(f"{study} is open.")
