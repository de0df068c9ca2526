import re

import pytest
from django.contrib.auth.models import Permission, User
from django.core import serializers
from django.test import Client
from django.urls import URLResolver, reverse

from analysis.models import Report
from analysis.tasks import make_report
from dashboard import urls
from dashboard.accounts import setup_path
from dashboard.admin import site
from modelruns.models import Probe
from survey.models import Study, Visit
from tests.support.helpers import answer, join, ratings_stored
from tests.support.studies import PROLIFIC

SECRET = "Classified"
FOR_ANYONE = {"login", "logout", "setup"}
FOR_ANY_ACCOUNT = {"index", "create", "from_example", "try", "uploads", "password"}


def routes(patterns=urls.urlpatterns, inherited=()):
    for pattern in patterns:
        arguments = [*inherited, *pattern.pattern.converters]
        if not isinstance(pattern, URLResolver):
            yield pattern.name, arguments
        elif pattern.app_name != "admin":
            yield from routes(pattern.url_patterns, arguments)


@pytest.fixture
def study(owned, owner, blank_figures):
    study = owned(PROLIFIC, title=SECRET, items=[f"{SECRET} {n}" for n in range(4)])
    for n in range(4):
        answer(join(study, f"recruited-{n}"))
    make_report(study.reports.create(id=1).id)
    study.events.create(kind="excluded", facts={"pseudonym": "p0001", "reason": SECRET})
    Probe.objects.create(id=1, owner=owner, phrase=SECRET, model_names=[])
    return study


def links():
    values = {"slug": "trial", "id": 1, "number": 1, "table": "ratings", "kind": "csv", "key": "x"}
    return {
        name: reverse(name, kwargs={a: values[a] for a in arguments})
        for name, arguments in routes()
    }


def admin_links():
    for model in site._registry:
        base = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield from (base, f"{base}add/")
        for action in ("change", "delete", "history"):
            yield f"{base}{model.objects.first().pk}/{action}/"


def logged_in(name, **keys):
    client, user = Client(), User.objects.create_user(name, **keys)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client, user


def everything():
    return [
        serializers.serialize("json", m.objects.order_by("pk"))
        for m in (*site._registry, Report)
        if m is not User
    ]


FORM = {
    "status": "closed",
    "confirm": "trial",
    "username": "outsider",
    "who": "p0001",
    "post": "yes",
}


def test_every_url_sends_an_anonymous_visitor_to_the_login(study):
    before = everything()
    private = [link for name, link in links().items() if name not in FOR_ANYONE]
    assert len(private) > 35
    for link in (*private, "/admin/", *admin_links()):
        for response in (Client().get(link), Client().post(link, FORM)):
            assert (response.status_code, "/login/?next=" in response["Location"]) == (302, True), (
                link
            )
    assert everything() == before


def test_no_url_shows_an_outsider_anything_or_lets_them_change_it(study):
    outsider, user = logged_in("outsider", is_staff=True)
    user.user_permissions.set(Permission.objects.exclude(content_type__app_label="auth"))
    before = everything()
    for name, link in links().items():
        if name in FOR_ANY_ACCOUNT:
            assert SECRET not in outsider.get(link).text
        elif name not in FOR_ANYONE:
            assert outsider.get(link).status_code in (404, 405), link
            assert outsider.post(link, FORM).status_code == 404, link
    for link in admin_links():
        for response in (outsider.get(link, follow=True), outsider.post(link, FORM, follow=True)):
            assert not re.search(f"{SECRET}|trial<|word 0", response.text), link
    assert everything() == before


def test_an_invited_colleague_sees_every_page_and_no_get_changes_anything(client, study):
    colleague, _ = logged_in("colleague")
    client.post(reverse("invite", args=["trial"]), {"username": "colleague"})
    before = everything()
    for name, link in links().items():
        if name not in (*FOR_ANYONE, "probe"):
            assert colleague.get(link, follow=True).status_code in (200, 405), link
    colleague.post(reverse("delete", args=["trial"]), {"confirm": "trial"})
    assert everything() == before
    client.post(reverse("remove", args=["trial"]), {"username": "colleague"})
    assert colleague.get(reverse("monitor", args=["trial"])).status_code == 404


def test_even_an_administrator_can_only_read_records_and_sees_no_recruiter_id(study):
    admin, _ = logged_in("admin", is_staff=True, is_superuser=True)
    before, visit = everything(), Visit.objects.first()
    for link in admin_links():
        if "/auth/" not in link:
            assert not re.search(f"recruited-|{visit.token}", admin.get(link).text)
            admin.post(
                link, FORM | {"value": 1, "action": "delete_selected", "_selected_action": 1}
            )
    assert everything() == before
    assert (
        admin.get(f"/admin/survey/answer/{ratings_stored().first().pk}/change/").status_code == 200
    )
    assert admin.get("/admin/survey/visit/?identity=recruited-0").status_code == 400


def test_a_post_from_another_site_is_refused(study, owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    assert client.post(reverse("delete", args=["trial"]), {"confirm": "trial"}).status_code == 403


def test_only_a_form_from_our_own_page_is_offered_again_after_a_new_login(study, owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    link, form = reverse("payments", args=["trial"]), {"prolific_study": "typed", "token": "s3cret"}
    ours = client.post(link, form, headers={"Referer": f"http://testserver{link}"}).text
    assert ("Send it again" in ours, 'value="typed"' in ours, "s3cret" in ours) == (
        True,
        True,
        False,
    )
    theirs = client.post(link, form, headers={"Referer": "http://elsewhere.example/"}).text
    assert ("Nothing was done" in theirs, 'value="typed"' in theirs) == (True, False)


def test_deleting_a_study_with_ratings_takes_its_typed_name(client, study):
    for typed, remains in (("", True), ("yes", True), ("trial", False)):
        client.post(reverse("delete", args=["trial"]), {"confirm": typed})
        assert Study.objects.exists() == ratings_stored().exists() == remains


def test_logins_are_throttled_by_account_and_no_address_is_stored(db, client, settings):
    from axes.models import AccessAttempt

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    for name in ("guessed", "other"):
        User.objects.create_user(name, password="right one")
    for link in ["/login/", "/admin/login/"] * 5:
        client.post(link, {"username": "guessed", "password": "wrong"})
    assert (
        client.post("/login/", {"username": "guessed", "password": "right one"}).status_code == 429
    )
    assert client.post("/login/", {"username": "other", "password": "right one"}).status_code == 302
    assert set(AccessAttempt.objects.values_list("ip_address", flat=True)) == {None}


def test_the_setup_link_makes_one_administrator_and_then_expires(db, client):
    assert not User.objects.exists()
    link, form = setup_path(), {"password1": "a long phrase", "password2": "a long phrase"}
    assert client.post(link[:-2] + "/", {"username": "guess"} | form).status_code == 404
    assert client.post(link, {"username": "first"} | form).status_code == 302
    assert Client().post(link, {"username": "second"} | form).status_code == 404
    assert User.objects.get().is_superuser


def test_only_the_payments_page_shows_recruiter_ids_and_the_monitor_names_no_system(client, study):
    for name, link in links().items():
        if (response := client.get(link)).status_code == 200 and name != "report_archive":
            body = response.getvalue().decode(errors="ignore")
            assert ("recruited-0" in body) == (name in ("payments", "payment_list")), name
            if name in ("monitor", "participants", "participant"):
                assert not re.search("alpha|beta", body)
