from tropelab.analysis.models import Report
from tropelab.jobs.celery import app
from tropelab.jobs.running import perform


@app.task
def make_report(report_id: int) -> None:
    from tropelab.analysis.background import fill_report  # Brings pandas and matplotlib with it.

    perform(Report, report_id, fill_report)
