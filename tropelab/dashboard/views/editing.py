"""Creating a draft, and the four pages that edit it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from tropelab.dashboard.access import Request, View, studies_of, study_page
from tropelab.dashboard.forms.base import PartForm
from tropelab.dashboard.forms.content import ContentForm
from tropelab.dashboard.forms.design import RecruitingForm, WordingForm
from tropelab.dashboard.forms.rules import RulesForm
from tropelab.errors import UserError
from tropelab.jobs.dispatch import send
from tropelab.modelruns.runs import start_runs
from tropelab.survey.models import Study
from tropelab.survey.packing import draft_of
from tropelab.survey.studies import editing, free_slug, save_draft
from tropelab.survey.studyfile import Draft, StudyFile, inconsistency
from tropelab.survey.wording import STARTING_CONSENT


def create(request: Request) -> HttpResponse:
    start = {"slug": "new", "title": "What do these phrases mean?", "consent": STARTING_CONSENT}
    start_file = StudyFile.model_validate(
        start
        | {"items": "-", "wording": {"comment": "Is there anything that you want to tell us?"}}
    )
    form = ContentForm(
        start_file.model_dump(mode="json"), None, request.POST or None, request.FILES or None
    )
    if draft := form.draft():
        file = draft.file.model_copy(update={"slug": free_slug(draft.file.title)})
        try:
            with transaction.atomic():
                study = save_draft(replace(draft, file=file), must_be_new=True)
                study.members.create(user=request.user, is_owner=True)
            send(start_runs(study))
        except UserError as error:
            form.complain("", error)
        else:
            _tell(request, draft)
            return redirect("candidates", study.slug)
    return render(request, "dashboard/create.html", {"form": form})


def _tell(request: Request, draft: Draft) -> None:
    for note in draft.notes:
        messages.warning(request, note)


def _editor(name: str) -> Callable[[Callable[..., PartForm]], View]:
    """Turns a function that makes a form into the page that shows and saves it."""

    def decorate(make_form: Callable[..., PartForm]) -> View:
        @study_page
        def view(request: Request, study: Study) -> HttpResponse:
            if not study.is_draft:
                messages.info(request, "The study has been launched, so its design is frozen.")
                return redirect("plan", study.slug)
            draft = draft_of(study)
            form = make_form(request, draft, draft.file.model_dump(mode="json"))
            try:
                if changed := _changed(form, draft):
                    with editing(study.id) as current:
                        if draft_of(current) != draft:
                            raise UserError("someone changed the study just now; save again")
                        save_draft(changed)
                    messages.success(request, "Saved.")
                    _tell(request, changed)
                    return redirect("candidates" if name == "content" else name, study.slug)
            except UserError as error:
                form.complain("", error)
            context = {"study": study, "form": form, "refused": request.method == "POST"}
            return render(request, "dashboard/edit.html", context)

        return view

    return decorate


def _changed(form: PartForm, draft: Draft) -> Draft | None:
    if isinstance(form, ContentForm):
        return form.draft()
    if not (file := form.result()):
        return None
    if problem := inconsistency(changed := replace(draft, file=file)):
        form.place((), problem)
    return None if problem else changed


@_editor("content")
def content(request: Request, draft: Draft, file: dict[str, Any]) -> PartForm:
    return ContentForm(file, draft, request.POST or None, request.FILES or None)


@_editor("wording")
def wording(request: Request, draft: Draft, file: dict[str, Any]) -> PartForm:
    return WordingForm(file, request.POST or None)


@_editor("rules")
def rules(request: Request, draft: Draft, file: dict[str, Any]) -> PartForm:
    return RulesForm(file, draft.system_names, request.POST or None)


@_editor("recruiting")
def recruiting(request: Request, draft: Draft, file: dict[str, Any]) -> PartForm:
    others = studies_of(request.user).exclude(status=Study.Status.DRAFT)
    return RecruitingForm(file, others, request.POST or None)
