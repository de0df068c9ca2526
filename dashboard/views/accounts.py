from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from dashboard.accounts import setup_key


@login_not_required
def setup(request: HttpRequest, key: str) -> HttpResponse:
    expected = setup_key()
    if not (expected and constant_time_compare(key, expected)):
        raise Http404
    form: UserCreationForm = UserCreationForm(request.POST or None, label_suffix="")
    if not form.is_valid():
        return render(request, "registration/setup.html", {"form": form})
    form.instance.is_staff = form.instance.is_superuser = True
    login(request, form.save(), "django.contrib.auth.backends.ModelBackend")
    messages.success(request, "Your account is ready. Add others under Records.")
    return redirect("index")


class PasswordChange(SuccessMessageMixin, PasswordChangeView):
    template_name = "registration/password.html"
    success_url = "/"
    success_message = "Your password has been changed."
