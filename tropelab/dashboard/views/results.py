"""Reports and exports."""

import io
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from tropelab.analysis.models import Report
from tropelab.dashboard.access import Request, sentence, studies_of, study_action, study_page
from tropelab.dashboard.forms.small import UploadForm
from tropelab.errors import UserError
from tropelab.jobs.dispatch import send, workers_on
from tropelab.survey import exports
from tropelab.survey.models import Study
from tropelab.tables.workbook import write_xlsx
from tropelab.tables.write import BOM, Row, csv_chunks

TABLES = {
    "ratings": exports.rating_rows,
    "participants": exports.participant_rows,
    "candidates": exports.candidate_rows,
}
MOST_REPORTS = 20


def document(html: bytes) -> HttpResponse:
    """A self-contained page, shown with no right to run a script or to load anything."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return HttpResponse(html, headers={"Content-Security-Policy": policy})


def table_download(rows: Iterable[Row], name: str) -> HttpResponseBase:
    if name.endswith(".xlsx"):
        file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        write_xlsx(rows, file)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=name)
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    chunks = chain([BOM], csv_chunks(rows))
    return StreamingHttpResponse(chunks, "text/csv; charset=utf-8", headers=headers)


def _listed(reports: QuerySet[Report]) -> dict[str, object]:
    latest = list(reports.order_by("-id").defer("archive", "upload")[:MOST_REPORTS])
    is_busy = any(report.is_open for report in latest)
    return {"reports": latest, "is_busy": is_busy, "has_worker": workers_on(Report.QUEUE)}


@study_page
def show(request: Request, study: Study) -> HttpResponse:
    context = {"study": study, "systems": study.systems.all(), "tables": TABLES}
    return render(request, "dashboard/results.html", context | _listed(study.reports.all()))


@study_action("results")
def analyze(request: Request, study: Study) -> str:
    reference = request.POST.get("reference", "").replace("\0", "")[:200]
    send([study.reports.create(reference=reference, rehearsal="rehearse" in request.POST)])
    return "The analysis has been started."


@study_page
def export(request: Request, study: Study, table: str, kind: str) -> HttpResponseBase:
    if table not in TABLES or kind not in ("csv", "xlsx"):
        raise Http404
    try:
        return table_download(TABLES[table](study), f"{study}-{table}.{kind}")
    except UserError as error:
        messages.error(request, sentence(error))
        return redirect("results", study.slug)


def uploads(request: Request) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        report = Report.objects.create(
            owner=request.user,
            upload=form.source.data,
            reading={
                "name": form.source.name,
                "encoding": form.source.encoding,
                **asdict(form.layout),
            },
            reference=form.cleaned_data["reference"],
        )
        send([report])
        return redirect("uploads")
    context = {"form": form} | _listed(Report.objects.filter(owner=request.user))
    return render(request, "dashboard/uploads.html", context)


def _report(request: Request, id: int, **conditions: str) -> Report:
    visible = Q(owner=request.user) | Q(study__in=studies_of(request.user))
    return get_object_or_404(Report.objects.filter(visible).defer("upload"), id=id, **conditions)


def report(request: Request, id: int) -> HttpResponse:
    return document(
        _report(request, id, state=Report.State.DONE).files("report.html")["report.html"]
    )


def report_archive(request: Request, id: int) -> FileResponse:
    archive = io.BytesIO(_report(request, id, state=Report.State.DONE).archive)
    return FileResponse(archive, as_attachment=True, filename=f"report-{id}.zip")


@require_POST
def delete_report(request: Request, id: int) -> HttpResponse:
    found = _report(request, id)
    found.delete()
    return redirect("results", found.study.slug) if found.study else redirect("uploads")
