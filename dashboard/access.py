"""Who may see which study. Every page and the admin fetch studies through here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from survey.models import Study

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User


def studies_of(user: User) -> QuerySet[Study]:
    real = Study.objects.filter(rehearses=None)
    return real if user.is_superuser else real.filter(members__user=user)


def owns(user: User, study: Study) -> bool:
    return user.is_superuser or study.members.filter(user=user, is_owner=True).exists()


def study_page(view: View) -> View:
    """Hands the view its study. To an outsider, the study does not exist."""

    @wraps(view)
    def with_study(request: Request, slug: str, **arguments: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(studies_of(request.user), slug=slug), **arguments)

    return with_study
