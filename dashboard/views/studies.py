"""The list of studies, and what can be done to one as a whole."""

import io

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render

from dashboard.access import Request, owns, studies_of, study_page
from dashboard.actions import study_action
from dashboard.forms.buttons import CopyForm, DeleteForm, MemberForm
from survey.design.drafts import redraft
from survey.design.packing import packed
from survey.models import Study
from survey.monitoring.control import delete_study
from survey.studies import free_slug
from tropelab.errors import UserError, quote


def index(request: Request) -> HttpResponse:
    studies = studies_of(request.user).order_by("-id")
    return render(request, "dashboard/index.html", {"studies": studies})


@study_page
def enter(request: Request, study: Study) -> HttpResponse:
    return redirect("candidates" if study.is_draft else "monitor", study.slug)


@study_page
def settings(request: Request, study: Study) -> HttpResponse:
    context = {
        "study": study,
        "members": study.members.select_related("user").order_by("id"),
        "is_owner": owns(request.user, study),
        "can_bar": study.design.recruiter.has_lasting_ids and not study.is_draft,
    }
    return render(request, "dashboard/settings.html", context)


def _require_owner(request: Request, study: Study) -> None:
    if not owns(request.user, study):
        raise UserError("only the study's owner can do that")


@study_action("settings", MemberForm)
def invite(request: Request, study: Study, username: str) -> str:
    _require_owner(request, study)
    if not (user := User.objects.filter(username=username).first()):
        raise UserError(f"there is no account {quote(username)}; an administrator can create it")
    study.members.get_or_create(user=user)
    return f"{username} can now work on this study."


@study_action("settings", MemberForm)
def remove(request: Request, study: Study, username: str) -> str:
    _require_owner(request, study)
    study.members.filter(user__username=username, is_owner=False).delete()
    return f"{username} no longer sees this study."


@study_action("settings", CopyForm)
def copy(request: Request, study: Study, bar: bool) -> HttpResponse:
    with transaction.atomic():
        duplicate = redraft(study, free_slug(study.slug), bar)
        duplicate.members.create(user=request.user, is_owner=True)
    messages.success(request, "This is the copy: a draft without participants.")
    return redirect("content", duplicate.slug)


@study_action("settings", DeleteForm)
def delete(request: Request, study: Study, confirm: str) -> HttpResponse:
    _require_owner(request, study)
    delete_study(study, confirm)
    messages.success(request, f"Deleted {study}.")
    return redirect("index")


@study_page
def download(request: Request, study: Study) -> FileResponse:
    return FileResponse(io.BytesIO(packed(study)), as_attachment=True, filename=f"{study}.zip")
