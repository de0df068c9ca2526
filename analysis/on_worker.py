"""Asks a worker for a report."""

from django.conf import settings

from analysis.models import Report
from survey.models import Study
from tropelab.errors import UserError
from tropelab.site.jobs.dispatch import send
from tropelab.site.jobs.foreground import see_through


def await_report(study: Study, reference: str | None, asked: dict) -> Report:
    report = Report.objects.create(
        study=study, reference=(reference or "")[:200], reading={"asked": asked}
    )
    if settings.REDIS_URL:
        send([report])
    for _ in see_through(Report.objects.filter(id=report.id)):
        pass
    report.refresh_from_db()
    if report.error:
        raise UserError(report.problem)
    return report
