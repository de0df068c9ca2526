"""Buttons that act on a study and lead to a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect

from dashboard.access import Request, View, study_page
from dashboard.forms.base import Form
from dashboard.forms.buttons import OnwardForm
from dashboard.telling import sentence
from survey.models import Study
from tropelab.errors import UserError


def onward(request: Request, otherwise: str) -> str:
    form = OnwardForm(request.POST)
    return form.cleaned_data["then"] if form.is_valid() else otherwise


def study_action(back_to: str, kind: type[Form] = Form) -> Callable[[Callable[..., Any]], View]:
    """The function takes the fields of a form of that `kind` as arguments, and acts.

    It gives a sentence on what it did, for the page `back_to`, or else a response of its own.
    """

    def decorate(act: Callable[..., str | HttpResponseBase]) -> View:
        @study_page
        @wraps(act)
        def view(request: Request, study: Study, **arguments: Any) -> HttpResponseBase:
            back = redirect(back_to, study.slug, *arguments.values())
            if request.method != "POST":
                return back
            try:
                done = act(request, study, **arguments, **kind(request.POST).given())
            except UserError as error:
                messages.error(request, sentence(error))
                return back
            if not isinstance(done, str):
                return done
            messages.success(request, done)
            return redirect(onward(request, back_to), study.slug, *arguments.values())

        return view

    return decorate
