"""What a worker does for a report."""

import io
import zipfile

from django.db import transaction
from django.utils import timezone

from tropelab.analysis import findings, prose
from tropelab.analysis.dataset import Dataset, from_file, from_study
from tropelab.analysis.models import Report
from tropelab.analysis.report import report_files
from tropelab.analysis.results import compute
from tropelab.survey.simulate import Simulation, simulate
from tropelab.tables.ratings import Layout
from tropelab.tables.scale import Scale
from tropelab.tables.source import Source

MOST_SIMULATED = 300


def fill_report(report: Report) -> None:
    Report.objects.filter(id=report.id).update(read_at=timezone.now())
    results = compute(_dataset(report))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in report_files(results).items():
            archive.writestr(name, content)
    finding = " ".join(
        [*findings.cautions(results), *findings.findings(results), *prose.reading_notes(results)]
    )
    with transaction.atomic():
        if report.finish():
            Report.objects.filter(id=report.id).update(finding=finding, archive=packed.getvalue())


def _dataset(report: Report) -> Dataset:
    study, reference, reading = report.study, report.reference or None, report.reading
    if study is None:
        source = Source(reading["name"], bytes(report.upload), reading["encoding"])
        scale = reading["scale"] and Scale(**reading["scale"])
        return from_file(source, reference, Layout(reading["columns"], reading["where"], scale))
    if report.rehearsal:
        study = simulate(study, Simulation(), min(study.participants, MOST_SIMULATED))
    return from_study(study, reference)
