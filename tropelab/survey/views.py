"""The participant's pages. They use no cookie: the secret in a visit's link is all they need."""

import re
import secrets

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from tropelab.survey import pages
from tropelab.survey.answers import submit
from tropelab.survey.assignment import TurnedAway, arrive, refusal
from tropelab.survey.models import Study, Visit
from tropelab.survey.script import Script, Step, launched_script

METHODS = ["GET", "HEAD", "POST"]


@csrf_exempt
@require_http_methods(METHODS)
def consent(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug, rehearses=None, launched_at__isnull=False).first()
    if study is None:
        return pages.page("unknown", None, 404)
    script = launched_script(study.id)
    answer, nonce = request.POST.get("consent"), request.POST.get("nonce", "")
    if answer == "no":
        return pages.message_page(script, "declined")
    if answer == "yes" and re.fullmatch(r"[0-9a-f]{32}", nonce):
        try:
            arrived = arrive(study.id, nonce)
        except TurnedAway as reason:
            return pages.message_page(script, str(reason))
        return HttpResponseRedirect(reverse("visit", args=[slug, arrived.token]), status=303)
    if refusal(study):
        lapsed = study.visits.filter(place=Visit.Place.HELD, expires_at__lt=timezone.now()).count()
        if message := refusal(study, lapsed):
            return pages.message_page(script, message)
    # The nonce makes a double click on "I agree" one arrival.
    return pages.page("consent", script, nonce=secrets.token_hex(16))


@csrf_exempt
@require_http_methods(METHODS)
def visit(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    found = Visit.objects.filter(token=token, study__slug=slug).first()
    if found is None:
        return pages.page("unknown", None, 404)
    script = launched_script(found.study_id)
    if request.method != "POST":
        return _current_page(script, found)
    if found.finished_at or request.POST.get("step") != str(found.step):
        return _current_page(script, found, script.design.wording.already_saved)
    sliders = pages.sliders(script, Step(*found.plan[found.step]), request.POST)
    values = [slider.value for slider in sliders if slider.value is not None]
    if len(values) < len(sliders):
        return pages.step_page(script, found.plan, found.step, rejected=request.POST)
    submit(found, values)
    if "X-In-Place" in request.headers:  # Our script shows the answer without navigating.
        return _current_page(script, found)
    return HttpResponseRedirect(request.path, status=303)


def _current_page(script: Script, found: Visit, notice: str = "") -> HttpResponse:
    if found.finished_at:
        return pages.page("done", script, code=found.code)
    return pages.step_page(script, found.plan, found.step, notice=notice)
