"""First accounts. None has a default password."""

from django.contrib.auth.models import User
from django.core.signing import Signer
from django.http import HttpRequest
from django.urls import reverse

from survey.models import Study
from tropelab import home

DEMO_USER = "tropelab-demo"


def setup_key() -> str | None:
    """The secret in the link that creates the first administrator, until there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return Signer(salt="setup").signature("first administrator")


def setup_path() -> str | None:
    return reverse("setup", args=[key]) if (key := setup_key()) else None


def demo_login(study: Study) -> str:
    """An ordinary account that sees the demo's study, with this installation's own password."""
    password = home.secret("demo-password")[:16]
    user = User.objects.filter(username=DEMO_USER).first()
    user = user or User.objects.create_user(DEMO_USER, password=password)
    study.members.get_or_create(user=user)
    shown = password if user.check_password(password) else "the one that you chose"
    return f"user {DEMO_USER}, password {shown}"


def no_address(request: HttpRequest) -> None:
    """What django-axes records as the address of a failed login."""
