from typing import Any

from survey.management.base import StudyCommand
from survey.models import Study
lazy from survey.monitoring.control import WHO_CAN_FINISH, set_status


class Command(StudyCommand):
    help = "Take no new participants for now."

    def handle_study(self, study: Study, **options: Any) -> None:
        set_status(study, Study.Status.PAUSED)
        self.say(f"{study} is paused. {WHO_CAN_FINISH}")
