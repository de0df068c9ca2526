"""A form that is sent twice, as by a double click, is acted on once."""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from dashboard.models import Submission

REMEMBERED = timedelta(minutes=1)
ABANDONED = timedelta(minutes=10)  # The process that was answering it must have died.
PATIENCE_SECONDS, POLL_SECONDS = 60, 0.05


class OnceMiddleware(MiddlewareMixin):
    """Gives a repeated POST the redirect and the messages that the first one got.

    Django masks the CSRF token anew for each page, so the same token with the same fields is the
    same form on the same page. A refusal is not remembered, and its repeat is judged afresh.
    """

    def process_view(self, request: Any, view: Callable, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
            return None
        # A login's outcome is a cookie, and participants' pages see to repeats themselves.
        if request.resolver_match.url_name == "login" or getattr(view, "csrf_exempt", False):
            return None
        key, browser = _key(request), _hash(request.META.get("CSRF_COOKIE", ""))
        _forget_others(key, browser)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            first = Submission.objects.filter(key=key).first()
            if first and first.location:
                return _replay(request, first)
            if not first and _claim(key, browser):
                request.submission_key = key
                return None
            time.sleep(POLL_SECONDS)
        return render(request, "dashboard/unanswered.html", status=409)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if key := getattr(request, "submission_key", None):
            _settle(key, request, response)
        return response


def _hash(value: object) -> str:
    """Keyed, since a form may hold a password or a recruiter's ID."""
    return salted_hmac("submission", repr(value), algorithm="sha256").hexdigest()


def _key(request: HttpRequest) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            files.append((name, hashlib.sha256(upload.read()).hexdigest()))
            upload.seek(0)
    return _hash((request.path, list(request.POST.lists()), files))


def _forget_others(key: str, browser: str) -> None:
    """Someone who does another thing and then goes back to the same button means it."""
    now = timezone.now()
    superseded = Q(browser=browser) & ~Q(key=key)
    answered = ~Q(location="") & (superseded | Q(at__lt=now - REMEMBERED))
    Submission.objects.filter(answered | Q(at__lt=now - ABANDONED)).delete()


def _claim(key: str, browser: str) -> bool:
    """Of two requests at the same moment, the primary key lets one through."""
    try:
        with transaction.atomic():
            Submission.objects.create(key=key, browser=browser, at=timezone.now())
    except IntegrityError:
        return False
    return True


def _settle(key: str, request: HttpRequest, response: HttpResponse) -> None:
    claimed = Submission.objects.filter(key=key)
    if not isinstance(response, HttpResponseRedirect):
        claimed.delete()
        return
    told = _take_messages(request)
    _tell(request, told)
    if any(level == messages.ERROR for level, _ in told):
        claimed.delete()
    else:
        claimed.update(location=response.url, messages=told, at=timezone.now())


def _replay(request: HttpRequest, first: Submission) -> HttpResponse:
    """The browser may or may not have kept the first answer's messages."""
    waiting = [each for each in _take_messages(request) if each not in first.messages]
    _tell(request, waiting + first.messages)
    return HttpResponseRedirect(first.location)


def _take_messages(request: HttpRequest) -> list[list]:
    return [[each.level, each.message] for each in messages.get_messages(request)]


def _tell(request: HttpRequest, told: list[list]) -> None:
    for level, text in told:
        messages.add_message(request, level, text)
