"""A participant keeps their visit and their unsaved answers, and gets back to the recruiter."""

import pytest
from playwright.sync_api import expect

from survey.models import Answer, Visit
from tests.support.browsing import PHONE, begin, press, set_pace, shown, sliders_of, stored
from tests.support.helpers import accessibility_problems, answer, command, join
from tests.support.studies import PROLIFIC, expire

pytestmark = pytest.mark.django_db(transaction=True)

QUESTIONS = """
[wording]
instructions = "Read [the guide](/health)."
comment = "Any comments?"

[[questions]]
name = "native"
text = "Is English your first language?"
choices = ["Yes", "No"]
"""
BLOCK_STORAGE = """Object.defineProperty(window, "sessionStorage", {
    get() { throw new DOMException("Access is denied", "SecurityError"); },
})"""


def rate(page, sliders, button):
    for slider in sliders:
        slider.press("End")
    press(page, button)


def kept(page):
    return page.evaluate("Object.values(sessionStorage).join()")


def test_back_and_the_link_resume_the_visit_at_the_last_place(new_page, open_study, live_server):
    open_study(checks=[], participants=1, items_per_participant=1)
    link, page = f"{live_server}/s/trial/", new_page(**PHONE)
    begin(page, link)[0].press("End")
    visit = page.url
    page.go_back(wait_until="commit")
    expect(page.locator(".value")).to_have_text(["100", "", "", ""])

    # Whoever opens the link may be someone else, so they are shown no answer.
    page.goto(link, wait_until="commit")
    expect(page.get_by_text("was begun in this tab")).to_be_visible()
    sliders = sliders_of(page, 1)
    assert (page.url, shown(page)) == (visit, [""] * 4)
    assert accessibility_problems(page) == []
    rate(page, sliders, "Finish")
    expect(page.locator("#code")).to_be_visible()
    page.goto(link, wait_until="commit")
    expect(page.get_by_text("already taken part")).to_be_visible()
    expect(page.locator("#code")).to_have_text(Visit.objects.get().code)

    command("enlarge", "trial", 2)
    page.get_by_role("link", name="new participant").click()
    press(page, "I agree")
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    page.wait_for_load_state()
    assert (page.url != visit, Visit.objects.count()) == (True, 2)

    command("erase", "trial", "p0002")
    page.goto(link, wait_until="commit")
    expect(page.get_by_role("button", name="I agree")).to_be_visible()
    assert (kept(page), page.context.cookies()) == ("", [])


def test_back_does_not_lead_the_next_person_into_the_visit_before(
    new_page, open_study, live_server
):
    open_study(checks=[], items_per_participant=2)
    link, page = f"{live_server}/s/trial/", new_page()
    rate(page, begin(page, link), "Next")
    sliders_of(page, 2)
    page.goto(link, wait_until="commit")
    page.get_by_role("link", name="new participant").click()
    press(page, "I agree")
    press(page, "Start")
    sliders_of(page, 1)
    own = page.url
    page.evaluate("setTimeout(() => history.go(-2), 100)")  # Or the call might never return.
    page.wait_for_timeout(1000)
    sliders_of(page, 1)
    assert page.url == own


def test_without_storage_back_and_a_reload_resume_at_the_last_place(
    new_page, open_study, live_server
):
    open_study(checks=[], participants=1)
    (page := new_page()).add_init_script(BLOCK_STORAGE)
    begin(page, f"{live_server}/s/trial/")
    page.go_back()
    page.reload()
    assert len(sliders_of(page, 1)) == 4


def test_back_makes_no_second_participant_without_script(new_page, open_study, live_server):
    open_study(checks=[], participants=2)
    begin(page := new_page(java_script_enabled=False), f"{live_server}/s/trial/")
    for button in ("I agree", "No, thank you"):
        while "/v/" in page.url:
            page.go_back()
        press(page, button)
        expect(page.get_by_text("Page 1 of")).to_be_visible()
    assert Visit.objects.count() == 1


def test_unsaved_answers_outlast_leaving_the_page_and_go_once_saved(
    new_page, open_study, live_server
):
    study = open_study(QUESTIONS, checks=[], items_per_participant=2, participants=1)
    sliders = begin(page := new_page(), f"{live_server}/s/trial/")
    sliders[0].press("Home")
    sliders[2].press("PageUp")
    page.get_by_text("Instructions").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="the guide").click()
    opened.value.close()
    page.reload()
    assert shown(page) == ["0", "", "60", ""]

    expire(Visit.objects.get())
    join(study, "takes the place")
    rate(page, [sliders[1], sliders[3]], "Next")
    expect(page.get_by_text("Your place was released")).to_be_visible()
    command("enlarge", "trial", 2)
    page.get_by_role("link", name="Try again").click()
    expect(page.locator(".value")).to_have_text(["0", "100", "60", "100"])
    press(page, "Next")
    sliders = sliders_of(page, 2)
    page.reload()
    assert (stored(), shown(page)) == ([0, 100, 60, 100], [""] * 4)

    rate(page, sliders, "Next")
    page.get_by_label("No", exact=True).check()
    page.get_by_role("textbox").press_sequentially("Too\nlong")
    page.goto(f"{live_server}/health")
    page.go_back()
    expect(page.get_by_label("No", exact=True)).to_be_checked()
    expect(page.get_by_role("textbox")).to_have_value("Too\nlong")
    assert "long" in kept(page)
    press(page, "Finish")
    expect(page.locator("#code")).to_be_visible()
    assert Answer.objects.get(asked="comment").text == "Too\nlong"
    assert kept(page) == f'"/s/trial/v/{Visit.objects.get(number=1).token}/"'


def test_the_last_page_returns_to_prolific_once_unless_there_is_a_debriefing(
    new_page, open_study, live_server
):
    page, returns = new_page(), []

    def prolific(route):
        returns.append((route.request.url, len(stored())))
        route.fulfill(body="Submitted")

    page.route("https://app.prolific.com/**", prolific)
    page.clock.install()
    set_pace(page, 50)
    for slug, tables in (("plain", ""), ("debriefed", "[wording]\ndebriefing = 'Models.'")):
        study = open_study(f"{PROLIFIC}\n{tables}", slug=slug, checks=[], items_per_participant=1)
        answer(join(study, "abc"), pages=1)
        page.goto(f"{live_server}/s/{slug}/?PROLIFIC_PID=abc")
        rate(page, sliders_of(page, 1), "Finish")
        if slug == "plain":
            expect(page.get_by_text("Submitted")).to_be_visible()
            page.go_back()
        expect(page.locator("#code")).to_have_text("C0DE")
        page.clock.run_for(60_000)
        page.wait_for_timeout(200)
    assert returns == [("https://app.prolific.com/submissions/complete?cc=C0DE", 4)]
