"""Running the models, and reading their words side by side."""

from collections import Counter, defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from dashboard.access import Request, study_page
from dashboard.actions import study_action
from dashboard.forms.buttons import DropForm
from dashboard.forms.systems import runs_on
from modelruns.models import Chunk
from modelruns.runs import (
    awaiting_replacement,
    cancel_runs,
    needs_generating,
    progress,
    remarks,
    start_runs,
)
from survey.design.drafts import drop_items
from survey.models import Candidate, Failure, Study
from tropelab.errors import counted
from tropelab.offensive import offensive_words
from tropelab.site.jobs.dispatch import send, workers_on

ITEMS_A_PAGE = 200


@study_page
def show(request: Request, study: Study) -> HttpResponse:
    now, systems = progress(study), list(study.systems.all())
    page = Paginator(study.items.all(), ITEMS_A_PAGE).get_page(request.GET.get("page"))
    items = list(page)
    words = defaultdict(list)
    candidates = Candidate.objects.filter(item__in=items).order_by("rank")
    for item_id, system_id, text in candidates.values_list("item", "system", "text"):
        words[item_id, system_id].append(text)
    failures = {(f.item_id, f.system_id): f.reason for f in Failure.objects.filter(item__in=items)}
    rows = []
    for item in items:
        counts = Counter(text for system in systems for text in words[item.id, system.id])
        cells = [
            (
                [
                    (text, counts[text] > 1, offensive_words(text))
                    for text in words[item.id, system.id]
                ],
                failures.get((item.id, system.id)),
            )
            for system in systems
        ]
        rows.append((item, cells))
    context = {
        "study": study,
        "progress": now,
        "is_due": study.is_draft and needs_generating(study),
        "earlier": awaiting_replacement(study),
        "remarks": remarks(study),
        "has_worker": workers_on(Chunk.QUEUE),
        "systems": [(system, runs_on(system.options)) for system in systems],
        "failed": study.items.filter(failures__isnull=False).distinct().count(),
        "incomplete": study.items.alias(systems=Count("candidates__system", distinct=True))
        .filter(systems__lt=len(systems), dropped="")
        .count(),
        "page": page,
        "rows": rows,
    }
    return render(request, "dashboard/candidates.html", context)


@study_action("candidates")
def generate(request: Request, study: Study) -> str:
    send(start_runs(study))
    return "The run has been started."


@study_action("candidates")
def cancel(request: Request, study: Study) -> str:
    cancel_runs(study)
    return "Cancelled. What was stored stays, and generating again resumes."


@study_action("candidates", DropForm)
def drop(request: Request, study: Study, drop: set[int], was_dropped: set[int]) -> str:
    found = drop_items(study, drop - was_dropped, restored=was_dropped - drop)
    if missing := len(drop ^ was_dropped) - found:
        messages.warning(
            request,
            f"Not saved for {counted(missing, 'item')} that someone has since corrected or "
            "removed. Look at the Candidates tab again.",
        )
    return (
        f"Saved. The study has {counted(study.items.exclude(dropped='').count(), 'dropped item')}."
    )
