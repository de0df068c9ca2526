from analysis.models import Report
from tropelab.site.jobs.celery import app
from tropelab.site.jobs.leases import perform


@app.task
def make_report(report_id: int) -> None:
    from analysis.reports import fill_report  # Brings pandas and matplotlib with it.

    perform(Report, report_id, fill_report)
