"""The participant's pages. They use no cookie: the secret in a visit's link is all they need."""

import re
import secrets

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from tropelab.survey.answers import submit
from tropelab.survey.assignment import (
    TurnedAway,
    arrive,
    is_second_task,
    keep_place,
    refusal,
    returning,
)
from tropelab.survey.floods import is_flooding
from tropelab.survey.forms import read_form
from tropelab.survey.models import Study, Visit
from tropelab.survey.pages import Pages, unknown
from tropelab.survey.queries import visit_by_token
from tropelab.survey.recruiters import TRY_LATER, Arrival, BrokenLink
from tropelab.survey.script import Step, launched_script

METHODS = ["GET", "HEAD", "POST"]
AGAIN = "again"  # In a visit's address, when the study's link has led back to it.
NONCE = re.compile(r"[0-9a-f]{32}")


@require_http_methods(METHODS)
def consent(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug).defer("design_data").first()
    if study is None or study.is_draft or study.is_simulated:
        return unknown()
    pages = Pages(launched_script(study.id), is_entrance=True)
    design, query = pages.script.design, request.GET.dict()
    if design.recruiter.is_preview(query):
        return pages.consent(notice=design.wording.accept_first)
    try:
        referred = design.recruiter.arrival(query)
    except BrokenLink:
        return pages.message("broken_link", 400)

    # On an open link the form's nonce stands for the person, so one form makes one arrival.
    answer, nonce = request.POST.get("consent"), request.POST.get("nonce", query.get("nonce", ""))
    arrival = referred or (Arrival(nonce) if NONCE.fullmatch(nonce) else None)
    if arrival and answer == "yes":
        if not referred and is_flooding(request):
            return pages.message("closed", 429, TRY_LATER)
        try:
            return _go_on(pages, arrive(study.id, arrival), arrival)
        except TurnedAway as reason:
            return pages.turned_away(str(reason))
    if arrival and (earlier := returning(study.id, arrival)):
        return _go_on(pages, earlier, arrival)
    if answer == "no":
        return pages.message("declined", handoff=design.recruiter.declining())
    if refused := refusal(study, referred):
        return pages.turned_away(refused)
    return pages.consent(secrets.token_hex(16))


def _go_on(pages: Pages, visit: Visit, arrival: Arrival) -> HttpResponse:
    if is_second_task(visit, arrival):
        return pages.turned_away("taken_part")
    path = reverse("visit", args=[pages.script.slug, visit.token])
    return HttpResponseRedirect(f"{path}?{AGAIN}" if visit.is_finished else path, status=303)


@require_http_methods(METHODS)
def visit(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    found = visit_by_token(token)
    if found is None or launched_script(found.study_id).slug != slug:
        return unknown()
    pages = Pages(launched_script(found.study_id))
    try:
        return _answer(request, pages, found)
    except TurnedAway as reason:
        return pages.turned_away(str(reason))
    except Visit.DoesNotExist:  # It was erased a moment ago.
        return unknown()


def _answer(request: HttpRequest, pages: Pages, found: Visit) -> HttpResponse:
    if not found.is_finished:
        keep_place(found)
    if request.method != "POST":
        return _reopened(pages, found) if AGAIN in request.GET else _current_page(pages, found)
    if found.is_finished or request.POST.get("step") != str(found.step):
        return _current_page(pages, found, pages.script.design.wording.already_saved)
    page, fields = read_form(pages.script, Step(*found.plan[found.step]), request.POST)
    if page is None:
        return pages.step(found.plan, found.step, rejected=fields)
    submit(found, page)
    if "HTTP_X_IN_PLACE" in request.META:  # Our script shows the answer without navigating.
        return _current_page(pages, found)
    return HttpResponseRedirect(request.path, status=303)


def _reopened(pages: Pages, found: Visit) -> HttpResponse:
    if found.is_finished:
        return _current_page(pages, found, pages.script.design.wording.taken_part)
    return pages.resumed(found.plan, found.step)


def _current_page(pages: Pages, found: Visit, notice: str = "") -> HttpResponse:
    if not found.is_finished:
        return pages.step(found.plan, found.step, notice=notice)
    arrival = Arrival(found.identity, found.referral)
    return pages.done(pages.script.design.recruiter.handoff(arrival, found.code), notice)
