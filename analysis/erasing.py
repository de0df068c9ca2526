"""Erases a participant from a study, and from the reports that were stored about it."""

from django.db import transaction

from analysis.models import Report
from survey.models import Study
from survey.monitoring.control import erase_visit


@transaction.atomic
def erase(study: Study, number: int, by: str = "") -> None:
    erase_visit(study, number, by)
    Report.objects.filter(study=study).delete()
