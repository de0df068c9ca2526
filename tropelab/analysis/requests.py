"""Asks a worker for a report."""

from django.conf import settings

from tropelab.analysis.models import Report
from tropelab.errors import UserError
from tropelab.jobs.dispatch import send
from tropelab.jobs.waiting import see_through
from tropelab.survey.models import Study


def await_report(study: Study, reference: str | None) -> Report:
    report = Report.objects.create(study=study, reference=(reference or "")[:200])
    if settings.REDIS_URL:
        send([report])
    for _ in see_through(Report.objects.filter(id=report.id)):
        pass
    report.refresh_from_db()
    if report.error:
        raise UserError(report.problem)
    return report
