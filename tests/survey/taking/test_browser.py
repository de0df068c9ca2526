"""The participant's pages in Chromium."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote

import pytest
from django.db import connection
from playwright.sync_api import expect

from survey.models import Trial, Visit
from tests.support.browsing import PHONE, at, begin, press, set_pace, stored
from tests.support.helpers import accessibility_problems, exported
from tests.support.studies import EVERYTHING, PROLIFIC

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def link(open_study, server):
    open_study(checks=[], items_per_participant=2)
    return f"{server}/s/trial/"


def test_an_untouched_slider_is_no_answer_and_one_click_on_the_middle_is_one(new_page, link):
    sliders = begin(page := new_page(), link)
    expect(page.locator(".value")).to_have_text([""] * 4)
    expect(sliders[0]).to_have_attribute("aria-valuetext", "Not rated yet")
    for slider in sliders[:3]:
        slider.click()
    press(page, "Next")
    expect(page.locator(".problems a")).to_have_count(1)
    expect(page.locator(".value")).to_have_text(["50", "50", "50", ""])
    assert stored() == []
    page.locator(".problems a").press("Enter")
    expect(sliders[3]).to_be_focused()
    sliders[3].click()
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert stored() == [50] * 4


def test_dragging_away_and_back_to_0_stores_0(new_page, link):
    for slider in begin(page := new_page(), link):
        slider.hover(position=at(slider, 0))
        page.mouse.down()
        slider.hover(position=at(slider, 0.7))
        slider.hover(position=at(slider, 0))
        page.mouse.up()
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert [row["rating"] for row in exported("trial")] == ["0"] * 4


def test_touch_alone_finishes_at_320_pixels_where_equal_ratings_are_reachable(new_page, link):
    page = new_page(**PHONE)
    page.goto(link)
    for name in ("I agree", "Start"):
        page.get_by_role("button", name=name).tap()
    for number, shares in ((1, [0.31] * 4), (2, [0, 1, 0, 1])):
        expect(page.get_by_text(f"Page {number} of")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        for slider, share in zip(page.get_by_role("slider").all(), shares, strict=True):
            slider.tap(position=at(slider, share))
        page.get_by_role("button").tap()
    expect(page.locator("#code")).to_be_visible()
    assert (len(set(stored()[:4])), stored()[4:]) == (1, [0, 100, 0, 100])


def test_a_finger_that_slides_answers_and_one_that_scrolls_does_not(new_page, link):
    page = new_page(**PHONE | {"viewport": {"width": 320, "height": 480}})
    first, second, *_ = begin(page, link)
    touch = page.context.new_cdp_session(page)

    def swipe(slider, right, down):
        box = slider.bounding_box()
        for n, kind in enumerate(["touchStart", *["touchMove"] * 6, "touchEnd"]):
            point = {"x": box["x"] + 60 + n * right, "y": box["y"] + 22 + n * down}
            points = [] if kind == "touchEnd" else [point]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe(first, 35, 0)
    swipe(first, 0, -8)
    swipe(second, 0, -20)
    page.wait_for_function("() => scrollY > 0")
    expect(page.locator(".value")).to_have_text(["100", "", "", ""])


def test_the_keyboard_alone_finishes_the_study(new_page, link):
    page = new_page()
    page.goto(link)
    for heading, keys in [
        ("May we?", "Tab Enter"),
        ("Instructions", "Tab Enter"),
        ("Page 1 of", "Tab Home Tab End Tab ArrowRight Tab Space Tab Enter"),
        ("Page 2 of", "Tab PageUp Tab PageDown Tab ArrowLeft Tab End Enter"),
    ]:
        expect(page.get_by_text(heading).first).to_be_visible()
        page.wait_for_load_state()
        for key in keys.split():
            page.keyboard.press(key)
    expect(page.locator("#code")).to_be_visible()
    assert stored() == [0, 100, 51, 50, 60, 40, 49, 100]


def test_the_study_works_without_javascript(new_page, link):
    begin(page := new_page(java_script_enabled=False), link)
    for name, then in (("Next", "Page 2 of"), ("Finish", "Your completion code")):
        for field in page.get_by_role("spinbutton").all():
            field.fill("42")
        press(page, name)
        expect(page.get_by_text(then)).to_be_visible()
        page.reload()
    assert page.locator("#code").inner_text() == Visit.objects.get().code
    assert stored() == [42] * 8
    assert page.context.cookies() == []


@pytest.mark.parametrize("fault", ["no connection", "the answer is lost", "the proxy's error"])
def test_after_a_dropped_connection_the_answers_stay_and_a_retry_succeeds(new_page, link, fault):
    for slider in begin(page := new_page(), link):
        slider.click()

    def interfere(route):
        if fault == "the answer is lost":
            route.fetch()
        route.fulfill(status=502, body="Bad gateway") if "proxy" in fault else route.abort()

    page.route("**/v/**", interfere, times=1)
    press(page, "Next")
    expect(page.get_by_text("has not been saved yet")).to_be_visible()
    expect(page.locator(".value")).to_have_text(["50"] * 4)
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert stored() == [50] * 4


def test_no_next_page_and_no_code_until_the_write_has_committed(new_page, link):
    page = new_page()
    for slider in begin(page, link):
        slider.click()
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    for slider in page.get_by_role("slider").all():
        slider.click()
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE survey_answer RENAME TO survey_broken")
        try:
            press(page, "Finish")
            expect(page.get_by_text("has not been saved yet")).to_be_visible()
        finally:
            cursor.execute("ALTER TABLE survey_broken RENAME TO survey_answer")
    assert (Visit.objects.get().finished_at, Trial.objects.count()) == (None, 2)
    press(page, "Finish")
    expect(page.locator("#code")).to_be_visible()
    assert len(stored()) == 8


def test_a_stale_tab_and_a_reload_change_no_answer_and_skip_no_trial(new_page, link):
    sliders = begin(page := new_page(), link)
    stale = new_page()
    stale.goto(page.url)
    for slider in sliders:
        slider.click()
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    page.reload()
    for slider in stale.get_by_role("slider").all():
        slider.press("End")
    press(stale, "Next")
    expect(stale.get_by_text("had already been saved")).to_be_visible()
    assert stale.locator("h1").inner_text() == page.locator("h1").inner_text()
    assert stored() == [50] * 4


def test_losses_of_focus_and_scripted_input_are_recorded(new_page, link):
    page = new_page()
    page.add_init_script("Object.defineProperty(navigator, 'webdriver', {value: false})")
    for slider in begin(page, link):
        slider.click()
    page.evaluate("dispatchEvent(new Event('blur'))")
    press(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    page.evaluate("document.querySelectorAll('.slider [name]').forEach(field => field.value = 9)")
    press(page, "Finish")
    expect(page.locator("#code")).to_be_visible()
    recorded = Trial.objects.order_by("step").values_list("focus_losses", "scripted")
    assert list(recorded) == [(0, False), (1, False), (0, True)]


def test_the_study_works_in_another_sites_frame_and_submits_to_it(new_page, open_study, server):
    posted = []

    class Platform(SimpleHTTPRequestHandler):
        def do_GET(self):
            query = f"workerId=W1&assignmentId=A1&hitId=H1&turkSubmitTo={quote(host)}/"
            self.reply(f'<iframe src="{server}/s/trial/?{query}" width=700 height=3000></iframe>')

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            posted.append((self.path, dict(parse_qsl(body))["assignmentId"]))
            self.reply("Submitted")

        def reply(self, html):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{html}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as platform:
        host = f"http://localhost:{platform.server_port}"
        threading.Thread(target=platform.serve_forever, daemon=True).start()
        recruiter = f'[recruiter]\nname = "mturk"\nsubmit_hosts = ["{host}"]'
        open_study(recruiter, checks=[], items_per_participant=1, consent="May we?\n\n" * 30)
        (page := new_page(viewport={"width": 800, "height": 400})).goto(host)
        frame = page.frame_locator("iframe")
        # The frame is taller than the window, and each page must open in sight.
        for button, heading in (("I agree", "Instructions"), ("Start", "phrase")):
            press(frame, button)
            expect(frame.get_by_role("heading", name=heading)).to_be_in_viewport()
        for number in range(4):
            frame.get_by_role("slider").nth(number).click()
        press(frame, "Finish")
        expect(frame.get_by_role("heading", name="Thank you")).to_be_in_viewport()
        press(frame, "Return to Mechanical Turk")
        expect(frame.get_by_text("Submitted")).to_be_visible()
        platform.shutdown()
    assert posted == [("/mturk/externalSubmit", "A1")]
    assert page.context.cookies() == []


def test_every_page_passes_axe_fits_320_pixels_and_loads_little(new_page, open_study, server):
    paragraph = "A summary that goes on, " * 8
    long = [f'{"a source text " * 20},{system},"{paragraph}{system}"' for system in "xy"]
    keys = {"items": ["a source text " * 20], "candidates": long, "items_per_participant": 1}
    open_study(EVERYTHING + PROLIFIC, **keys)
    page, loaded = new_page(**PHONE), []
    set_pace(page, 50)
    page.on("requestfinished", lambda request: loaded.append(request))

    def inspect(text):
        expect(page.get_by_text(text).first).to_be_visible()
        assert accessibility_problems(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.goto(f"{server}/s/trial/?PROLIFIC_PID=abc", wait_until="networkidle")
    sizes = [request.sizes() for request in loaded]
    assert len(sizes) == 4
    assert sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 30_000
    inspect("May we?")
    press(page, "No, thank you")
    inspect("chosen not to")
    for path, text in (("nothing/", "No study here"), ("trial/", "does not say who")):
        page.goto(f"{server}/s/{path}")
        inspect(text)
    page.goto(f"{server}/s/trial/?PROLIFIC_PID=abc")
    press(page, "I agree")
    inspect("Instructions")
    press(page, "Start")
    for number in (1, 2, 3):
        inspect(f"Page {number} of 4")
        press(page, "Next")
        inspect("Please check")
        for slider in page.get_by_role("slider").all():
            slider.press("End")
        press(page, "Next")
    inspect("Before you finish")
    press(page, "Finish")
    inspect("Answer this question")
    page.get_by_label("Yes").check()
    press(page, "Finish")
    inspect("C0DE")
    assert all(request.url.startswith(server) for request in loaded)
