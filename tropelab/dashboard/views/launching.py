"""The plan, the checklist and the launch."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from tropelab.dashboard.access import Request, sentence, study_action, study_page
from tropelab.dashboard.forms.small import DifferenceForm
from tropelab.dashboard.views.results import document
from tropelab.errors import UserError
from tropelab.survey.launch import launch, review_study
from tropelab.survey.models import Study
from tropelab.survey.preview import preview_path, printed


@study_page
def show(request: Request, study: Study) -> HttpResponse:
    review, form = review_study(study), DifferenceForm(request.GET or None)
    warnings = list(map(sentence, review.warnings))
    if not settings.PUBLIC_URL:
        warnings.append("The link will work on this machine only, until TROPELAB_URL is set.")
    context = {
        "study": study,
        "design": study.design,
        "review": review,
        "obstacles": list(map(sentence, review.obstacles)),
        "warnings": warnings,
        "preview": preview_path(study),
        "form": form,
    }
    try:
        context |= _power(study, form.cleaned_data["difference"] if form.is_valid() else None)
    except UserError as error:
        context["no_plan"] = sentence(error)
    return render(request, "dashboard/plan.html", context)


def _power(study: Study, difference: float | None) -> dict[str, Any]:
    from tropelab.analysis import planning  # Brings SciPy with it.
    from tropelab.analysis.blueprint import blueprint_of
    from tropelab.analysis.stats.power import STUDY_OF_2019

    blueprint = blueprint_of(study)
    plan = planning.plan(STUDY_OF_2019, blueprint, difference)
    assert plan.own
    header, *rows = plan.table()
    grid = [
        (
            cells,
            [
                (cell, p >= plan.target, (row.items, n) == blueprint.size)
                for cell, p, n in zip(cells[1:], row.power, plan.participants, strict=False)
            ],
        )
        for cells, row in zip(rows, plan.rows, strict=True)
    ]
    return {"plan": plan, "header": header, "grid": grid, "power": int(100 * plan.own.power)}


@study_action("study")
def launch_it(request: Request, study: Study) -> str:
    launch(study)
    return "The study is open, and its design is frozen."


@study_page
def print_it(request: Request, study: Study) -> HttpResponse:
    return document(printed(study).encode())
