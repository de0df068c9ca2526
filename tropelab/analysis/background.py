"""What a worker does for a report."""

import io
import zipfile

from django.db import transaction

from tropelab.analysis import prose
from tropelab.analysis.dataset import from_study
from tropelab.analysis.models import Report
from tropelab.analysis.report import report_files
from tropelab.analysis.results import compute


def fill_report(report: Report) -> None:
    results = compute(from_study(report.study, report.reference or None))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in report_files(results).items():
            archive.writestr(name, content)
    finding = " ".join([*prose.cautions(results), prose.finding(results)])
    with transaction.atomic():
        if report.finish():
            Report.objects.filter(id=report.id).update(finding=finding, archive=packed.getvalue())
