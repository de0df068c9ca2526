from typing import Any

from tropelab.management import base
from tropelab.survey.models import Study


class Command(base.StudyCommand):
    help = "End data collection."

    def handle_study(self, study: Study, **options: Any) -> None:
        from tropelab.survey.control import WHO_CAN_FINISH, set_status

        set_status(study, Study.Status.CLOSED)
        self.say(f"{study} is closed. {WHO_CAN_FINISH}")
