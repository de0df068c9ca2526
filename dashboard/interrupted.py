"""A form that is sent after its login has ended waits in the browser until it can be sent again."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import LoginView
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme

SECRETS = ("token", "password")  # A field with either in its name is not written into a page.
SALT = "interrupted form"


class LoginRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable) -> Any:
        if request.method == "POST" and _is_from_our_page(request):
            return _hold(request)
        return super().handle_no_permission(request, view_func)


class LoginForm(AuthenticationForm):
    held = forms.CharField(required=False, widget=forms.HiddenInput)  # The form that waits.


class Login(LoginView):
    form_class = LoginForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        onward = super().form_valid(form)
        try:
            held = signing.loads(form.cleaned_data["held"], salt=SALT)
        except signing.BadSignature:  # There is none.
            return onward
        return render(self.request, "dashboard/resend.html", held)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """Each login changes the token, so a page from before it is refused like another site's."""
    is_login = request.path == resolve_url("login")
    if is_login and request.user.is_authenticated:  # Through another tab, meanwhile.
        return redirect("index")
    if is_login or not _is_from_our_page(request):
        return render(request, "dashboard/refused.html", status=403)
    return _hold(request)


def _is_from_our_page(request: HttpRequest) -> bool:
    """Another site's form is never offered for sending again."""
    referer = request.headers.get("Referer", "")
    return url_has_allowed_host_and_scheme(referer, {request.get_host()})


def _hold(request: HttpRequest) -> HttpResponse:
    if request.path == resolve_url("logout") and not request.user.is_authenticated:
        return redirect("login")
    held = {
        "action": request.get_full_path(),
        "back": request.headers["Referer"],
        "fields": [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if not any(secret in name for secret in SECRETS)
        ],
        "files": [upload.name for _, uploads in request.FILES.lists() for upload in uploads],
    }
    if request.user.is_authenticated:
        return render(request, "dashboard/resend.html", held, status=403)
    form = LoginForm(request, initial={"held": signing.dumps(held, salt=SALT, compress=True)})
    return render(request, "registration/login.html", {"form": form}, status=403)
