"""The plan, the checklist and the launch."""

from math import comb

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from tropelab.dashboard.access import Request, sentence, study_action, study_page
from tropelab.dashboard.forms.small import DifferenceForm
from tropelab.dashboard.views.results import document
from tropelab.survey.launch import launch, review_study
from tropelab.survey.models import Study
from tropelab.survey.preview import preview_path, printed


@study_page
def show(request: Request, study: Study) -> HttpResponse:
    from tropelab.analysis import planning  # Brings SciPy with it.
    from tropelab.analysis.stats.power import STUDY_OF_2019

    design, review, form = study.design, review_study(study), DifferenceForm(request.GET or None)
    items, people = max(len(review.shown), 2), max(study.participants, 2)
    plan = planning.plan(
        STUDY_OF_2019,
        form.cleaned_data["difference"] if form.is_valid() else 10,
        [items, *planning.ITEMS],
        [people, *planning.PARTICIPANTS],
        design.candidates_per_system,
        design.items_per_participant,
        max(comb(study.systems.count(), 2), 1),
        reward=planning.REWARD if design.reward is None else design.reward,
    )
    header, *rows = plan.table()
    warnings = list(map(sentence, review.warnings))
    if not settings.PUBLIC_URL:
        warnings.append("The link will work on this machine only, until TROPELAB_URL is set.")
    context = {
        "study": study,
        "design": design,
        "review": review,
        "obstacles": list(map(sentence, review.obstacles)),
        "warnings": warnings,
        "preview": preview_path(study),
        "form": form,
        "plan": plan,
        "header": header,
        "grid": [
            (
                cells,
                [
                    (cell, p >= plan.target, (row.items, n) == (items, people))
                    for cell, p, n in zip(cells[1:], row.power, plan.participants, strict=False)
                ],
            )
            for cells, row in zip(rows, plan.rows, strict=True)
        ],
        "power": int(100 * plan.question.power(items, people)),
        "own": planning.cost_of(items, study.participants, plan.excluded, plan.reward),
    }
    return render(request, "dashboard/plan.html", context)


@study_action("study")
def launch_it(request: Request, study: Study) -> str:
    launch(study)
    return "The study is open, and its design is frozen."


@study_page
def print_it(request: Request, study: Study) -> HttpResponse:
    return document(printed(study).encode())
