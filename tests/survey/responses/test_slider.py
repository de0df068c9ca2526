"""A rating is what the person meant, and a page shows what the researcher wrote."""

import time

import pytest
from playwright.sync_api import expect

from modelruns.studyfiles import load_study
from survey.design.launch import launch
from tests.support.browsing import (
    PHONE,
    begin,
    centre,
    point,
    press,
    set_pace,
    shown,
    sliders_of,
    stored,
    touch,
)
from tests.support.helpers import accessibility_problems, command
from tests.support.studies import EVERYTHING

pytestmark = pytest.mark.django_db(transaction=True)

PARAGRAPH = "The council met on Monday and talked about the bridge. " * 6
CODE = "def f(x):\n    if x:\n        return 1"
WORD = "Donaudampfschifffahrtsgesellschaftskapitän"


@pytest.fixture
def long_link(open_study, live_server):
    """Two pages of four paragraphs, which differ only at their ends."""
    rows = [f"{item},{s},{PARAGRAPH}Ending {s}." for item in ("one", "two") for s in "abcd"]
    open_study(items=["one", "two"], candidates=rows, checks=[], items_per_participant=2)
    return f"{live_server}/s/trial/"


def test_only_a_touch_on_the_line_rates(new_page, open_study, live_server):
    open_study(checks=[])
    page = new_page(**PHONE)
    first, second, *_ = begin(page, f"{live_server}/s/trial/")
    touch(page, point(first, 85))
    touch(page, point(first, 88))  # On the thumb.
    word = page.locator(".slider label").first.bounding_box()
    touch(page, (word["x"] + 18, word["y"] + word["height"] / 2))
    touch(page, (word["x"] + 18, word["y"] + word["height"] - 3), radius=15)
    touch(page, point(second, 50))
    page.wait_for_timeout(100)
    assert shown(page) == ["85", "50", "", ""]
    assert first.input_value() == "85"
    touch(page, *(point(first, value) for value in (88, 70, 50, 43)))
    assert shown(page) == ["40", "50", "", ""]


def test_a_curved_swipe_and_a_pinch_leave_the_rating_as_it_was(new_page, open_study, live_server):
    open_study(checks=[])
    page = new_page(**PHONE)
    slider = begin(page, f"{live_server}/s/trial/")[1]
    touch(page, point(slider, 84))
    x, y = point(slider, 40)
    curve = [(0, 0), (10, -3), (20, -9), (24, -30), (25, -90), (25, -150)]
    touch(page, *((x + across, y + down) for across, down in curve))
    assert shown(page) == ["", "84", "", ""]
    session, (x, y) = page.context.new_cdp_session(page), point(slider, 40)
    for spread in range(0, 60, 10):
        fingers = [{"x": x - spread, "y": y, "id": 0}, {"x": x + 40 + spread, "y": y + 60, "id": 1}]
        kind = "touchMove" if spread else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert shown(page) == ["", "84", "", ""]


def test_without_script_the_wheel_does_not_change_a_typed_rating(new_page, long_link):
    begin(page := new_page(java_script_enabled=False), long_link)
    (field := page.get_by_role("spinbutton").first).click()
    page.keyboard.type("80")
    for _ in range(3):
        page.mouse.wheel(0, 10)
    page.wait_for_timeout(200)
    assert field.input_value() == "80"


def test_a_double_tap_on_next_leaves_the_following_page_alone(new_page, open_study, live_server):
    open_study(checks=[])
    page = new_page(**PHONE)
    for slider in begin(page, f"{live_server}/s/trial/"):
        slider.press("End")
    # The page's clock stands still, so the second tap is a quick one on any machine.
    set_pace(page, 0)
    page.get_by_role("button").tap()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    slider = page.get_by_role("slider").first
    touch(page, point(slider, 28))
    assert set(shown(page)) == {""}
    set_pace(page, 1)
    sliders_of(page, 2)
    touch(page, point(slider, 28))
    assert shown(page)[0] == "28"


def test_scrolling_by_key_or_wheel_changes_no_rating(new_page, long_link):
    page = new_page(viewport={"width": 900, "height": 500})
    first, second, *_ = begin(page, long_link)
    page.locator(".slider label").first.click()
    page.keyboard.press("Space")
    page.wait_for_function("() => scrollY > 300")
    assert shown(page) == [""] * 4

    second.press("Home")
    first.hover()
    page.mouse.click(*point(first, 80))
    page.keyboard.press("ArrowRight")
    top = page.evaluate("scrollY")
    for key in ("PageDown", "ArrowDown", "ArrowDown", "Space", "End"):
        page.keyboard.press(key)
    page.wait_for_function(f"() => scrollY > {top}")
    assert shown(page) == ["81", "0", "", ""]

    second.press("ArrowUp")
    page.mouse.wheel(0, -200)
    expect(second).not_to_be_focused()
    page.keyboard.press("PageUp")
    assert shown(page) == ["81", "1", "", ""]


def test_a_touch_that_stops_the_page_rolling_is_no_rating(new_page, long_link):
    begin(page := new_page(**PHONE), long_link)
    # With lines this tall, the finger comes down on one wherever the page has got to.
    page.evaluate("document.querySelector('[type=range]').style.height = '9000px'")
    session, start = page.context.new_cdp_session(page), time.time()
    for n, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": 100, "y": 600 - 90 * n}]
        event = {"type": kind, "touchPoints": points, "timestamp": start + n / 100}
        session.send("Input.dispatchTouchEvent", event)
    page.wait_for_function("() => scrollY > 600")
    touch(page, (100, 300))
    page.wait_for_timeout(100)
    assert shown(page) == [""] * 4


def test_answers_are_fixed_while_they_are_saved_and_a_warning_leaves_next_in_sight(
    new_page, long_link
):
    page, held = new_page(**PHONE), []
    sliders = begin(page, long_link)
    for slider in sliders:
        slider.press("Home")
    page.route("**/v/**", lambda route: held.append(route), times=1)
    sliders[3].press("Enter")
    page.keyboard.press("End")
    touch(page, point(page.locator("[type=range]").last, 95))
    page.wait_for_timeout(100)
    assert shown(page) == ["0"] * 4

    held[0].abort()
    expect(page.get_by_text("has not been saved yet")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("button")).to_be_in_viewport(ratio=0.99)
    touch(page, point(sliders[3], 95))
    touch(page, centre(page.get_by_role("button")))
    sliders_of(page, 2)
    assert stored() == [0, 0, 0, 95]


def test_the_error_box_tells_its_entries_apart_and_goes_as_they_are_fixed(new_page, long_link):
    begin(page := new_page(**PHONE), long_link)
    press(page, "Next")
    entries = page.locator(".problems a")
    expect(entries).to_have_count(4)
    endings = [text[-9:] for text in page.locator(".slider label").all_inner_texts()]
    assert [text[-9:] for text in entries.all_inner_texts()] == endings
    assert accessibility_problems(page) == []
    for left, slider in zip((3, 2, 1, 0), page.get_by_role("slider").all(), strict=True):
        entries.first.tap()
        expect(slider).not_to_be_focused()  # The next key is likely to be one that scrolls.
        slider.scroll_into_view_if_needed()
        before = point(slider, 30)
        touch(page, before)
        expect(entries).to_have_count(left)
        assert point(slider, 30) == pytest.approx(before, abs=2)
    expect(page.get_by_text("Please check")).to_have_count(0)
    assert shown(page) == ["30"] * 4


def test_a_practice_keeps_its_problem_until_it_is_right_and_its_explanation_after(
    new_page, open_study, live_server
):
    open_study(EVERYTHING)
    (slider,) = begin(page := new_page(), f"{live_server}/s/trial/")
    slider.press("Home")
    press(page, "Next")
    page.locator(".problems a").press("Enter")
    expect(slider).to_be_focused()
    page.keyboard.press("PageUp")
    assert (shown(page), page.get_by_text("from 60 to 100").count()) == (["10"], 1)
    page.keyboard.press("End")
    expect(page.locator(".problems:visible, [aria-invalid]")).to_have_count(0)
    expect(page.get_by_text("from 60 to 100")).to_have_count(0)
    expect(page.get_by_text("unfriendly")).to_be_visible()


def left_of(element, word):
    """How far from the left of the screen a word is drawn."""
    script = """(element, word) => {
        const range = new Range(), text = element.firstChild, start = text.data.indexOf(word);
        range.setStart(text, start);
        range.setEnd(text, start + 1);
        return range.getBoundingClientRect().left;
    }"""
    return element.evaluate(script, word)


def assert_indented(element):
    first, second, third = (left_of(element, word) for word in ("def", "if", "return"))
    assert second - first > 10
    assert third - second == pytest.approx(second - first, abs=1)


def test_texts_keep_their_indentation_and_the_whole_width(
    new_page, study_file, live_server, tmp_path
):
    rows = [f'"{CODE}",x,"{CODE}0"', f'"{CODE}",y,short']
    path = study_file(candidates=rows, checks=[], items_per_participant=1)
    (tmp_path / "code.csv").write_text(f'item\n"{CODE}"\n')
    path.write_text(path.read_text().replace("items.txt", "code.csv"))
    launch(load_study(path))
    begin(page := new_page(**PHONE), f"{live_server}/s/trial/")
    assert_indented(page.locator("h1"))
    assert_indented(label := page.locator("label", has_text="return 10"))
    assert label.bounding_box()["width"] == page.locator("h1").bounding_box()["width"]

    command("print_study", "trial")
    page.set_viewport_size({"width": 900, "height": 900})
    page.goto((tmp_path / "trial.html").as_uri())
    for text in page.get_by_text("def f(x)").all():
        assert_indented(text)
    assert page.get_by_text("def f(x)").count() == 2


def test_a_word_wider_than_the_page_breaks_at_a_hyphen(new_page, open_study, live_server):
    rows = [f"{WORD},x,{WORD}", f"{WORD},y,Geschwindigkeit"]
    open_study(items=[WORD], candidates=rows, checks=[], items_per_participant=1)
    begin(page := new_page(**PHONE), f"{live_server}/s/trial/")
    assert page.locator("label", has_text="Geschwindigkeit").text_content() == "Geschwindigkeit"
    assert page.locator("h1").text_content().replace("\N{SOFT HYPHEN}", "") == WORD
    # With lines that may end only at a hyphen, everything still fits.
    overflows = """text => {
        text.style.overflowWrap = "normal";
        return text.scrollWidth > text.clientWidth || text.getBoundingClientRect().right > 320;
    }"""
    texts = page.locator("h1, .slider label").all()
    assert [text.evaluate(overflows) for text in texts] == [False] * 3
