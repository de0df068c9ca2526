"""What a researcher's browser does to an edit: leaving, waiting, double clicks and old logins."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from modelruns.runs import cancel_runs, start_runs
from modelruns.studyfiles import load_study
from survey.models import Study
from tests.support.browsing import PHONE
from tests.support.helpers import accessibility_problems, hidden_fields

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def visit(new_page, server, owner, client):
    owner.set_password("a long phrase")
    owner.save()
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")

    def visit(study, tab, **options):
        study.members.get_or_create(user=owner)
        page = new_page(**options)
        session = client.cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
        page.goto(f"{server}/studies/trial/{tab}/")
        return page

    return visit


def test_edits_outlast_leading_on_leaving_and_an_ended_login(visit, study_file):
    study = load_study(study_file())
    page = visit(study, "candidates", **PHONE)
    page.get_by_label("Drop phrase 1").tap()
    page.get_by_role("button", name="Go on to the wording").tap()
    page.get_by_label("Consent").fill("Typed\nhere")
    assert study.items.exclude(dropped="").get().text == "phrase 1"

    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Rules").click(no_wait_after=True)
    expect(page.get_by_label("Consent")).to_have_value("Typed\nhere")

    Session.objects.all().delete()
    page.get_by_role("button", name="Go on to the plan").press("Enter")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill("a long phrase")
    page.keyboard.press("Enter")
    again = page.get_by_role("button", name="Send it again")
    expect(again).to_be_visible()
    assert accessibility_problems(page) == []
    again.tap()
    page.get_by_label("Participants to aim for").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator(".figures")).to_contain_text("Usable participants7")
    assert (Study.objects.get().design.consent, asked) == ("Typed\nhere", ["beforeunload"])
    assert accessibility_problems(page) == []

    page.get_by_role("button", name="Launch").dblclick()
    expect(page.get_by_text("The study is open")).to_have_count(1)
    expect(page.get_by_text("This page updates itself")).to_be_visible()
    Session.objects.all().delete()
    expect(page.get_by_text("because your login has ended")).to_be_visible()
    expect(page.get_by_text("This page updates itself")).to_be_hidden()
    assert accessibility_problems(page) == []


def test_progress_goes_on_around_a_ticked_box(visit, model_study):
    start_runs(study := load_study(model_study()))
    page = visit(study, "candidates")
    box = page.get_by_label("Drop a0 n1")
    box.press("Space")
    cancel_runs(study)
    expect(page.get_by_text("yet to be generated")).to_be_visible()
    expect(box).to_be_checked()
    expect(box).to_be_focused()
    page.get_by_role("button", name="Save the dropped").click()
    expect(page.get_by_text("The study has 1 dropped item")).to_be_visible()


def test_a_form_sent_several_times_at_once_is_acted_on_once(server, owner, client):
    cookies = {"sessionid": client.cookies["sessionid"].value}
    blank = httpx.get(f"{server}/new/", cookies=cookies)
    cookies["csrftoken"] = blank.cookies["csrftoken"]
    form = {
        "title": "Twice",
        "pasted": "1. a b\n2. c d",
        "models": "l1",
        "candidates_per_system": 2,
    }

    def send(_):
        with httpx.Client(cookies=cookies, follow_redirects=True, timeout=60) as browser:
            shown = browser.post(f"{server}/new/", data=hidden_fields(blank) | form)
        return shown.url.path, shown.text.count("numbers were taken off")

    with ThreadPoolExecutor(4) as pool:
        outcomes = {*pool.map(send, range(4)), send(4)}
    assert (outcomes, Study.objects.count()) == ({("/studies/twice/candidates/", 1)}, 1)


def test_back_shows_what_is_stored_and_not_what_was_typed_before(visit, study_file):
    page = visit(load_study(study_file()), "wording")
    page.get_by_label("Consent").fill("Mine")
    page.get_by_role("button", name="Go on to the plan").click()
    page.wait_for_url("**/plan/")
    load_study(study_file(consent="A colleague's"))
    page.go_back()
    expect(page.get_by_label("Consent")).to_have_value("A colleague's")
