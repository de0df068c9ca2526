"""Published designs and every kind of response, in Chromium."""

import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

from survey.models import Answer
from survey.responses import kinds
from tests.support.browsing import PHONE, begin, point, press, sliders_of
from tests.support.helpers import accessibility_problems, consent, exported
from tests.support.studies import criteria, launched, outputs

pytestmark = pytest.mark.django_db(transaction=True)

START = """\
slug = "trial"
title = "Descriptions"
consent = "May we store your answers?"
items = "outputs.csv"
candidates = "outputs.csv"
items_per_participant = 2
"""
RANKME = """\
systems_per_page = 1

[wording]
low = "Not at all"
high = "Completely"

[[criteria]]
name = "informativeness"
text = "Does it give all the information?"
response = "scale"
points = 6

[[criteria]]
name = "naturalness"
text = "Could a native speaker have written it?"
response = "scale"
points = 6

[[criteria]]
name = "quality"
text = "Is it of good quality?"
response = "scale"
points = 6
"""
WEBNLG = """\
systems_per_page = 3
wording = { low = "I disagree", high = "I agree" }

[[criteria]]
name = "DataCoverage"
text = "It covers all the data."

[[criteria]]
name = "Relevance"
text = "It says nothing else."

[[criteria]]
name = "Correctness"
text = "It gets the data right."

[[criteria]]
name = "TextStructure"
text = "It is well structured."

[[criteria]]
name = "Fluency"
text = "It reads naturally."
"""
PAIRWISE = """\
[[criteria]]
name = "preference"
text = "Which is better?"
response = "pair"
tie = true
"""


@pytest.fixture
def design(tmp_path, server, new_page):
    """Gives the study, and a page on its first item."""

    def begin_study(text, systems):
        assert len((START + text).splitlines()) <= 30
        rows = "\n".join(outputs(3, systems)["candidates"])
        (tmp_path / "outputs.csv").write_text(f"item,system,candidate\n{rows}")
        (tmp_path / "study.toml").write_text(START + text)
        study, page = launched(tmp_path / "study.toml"), new_page()
        begin(page, f"{server}/s/trial/")
        return {each.text: each.name for each in study.design.asked}, page

    return begin_study


def each_page(page):
    for number in (1, 2):
        sliders_of(page, number)
        yield
        press(page, re.compile("Next|Finish"))
    expect(page.locator("#code")).to_be_visible()


def rated(*columns):
    return Counter(tuple(row[column] for column in columns) for row in exported("trial"))


def test_rankmes_design(design):
    (names, page), given, random = design(RANKME, 3), Counter(), Random(1)
    for _ in each_page(page):
        text = page.locator(".candidate .text").inner_text()
        for question, name in names.items():
            chosen = str(random.randint(1, 6))
            page.get_by_role("group", name=question).get_by_label(chosen).check()
            given[text, f"s{text.partition('.')[2]}", name, chosen] += 1
    assert (rated("candidate", "system", "criterion", "rating"), len(given)) == (given, 6)


def test_webnlgs_design(design):
    (names, page), given, random = design(WEBNLG, 17), Counter(), Random(1)
    for _ in each_page(page):
        for card in page.locator(".candidate").all():
            text = card.locator(".text span").inner_text()
            for question, name in names.items():
                slider, value = card.get_by_role("slider", name=question), random.randrange(101)
                slider.scroll_into_view_if_needed()
                page.mouse.click(*point(slider, value))
                given[text, f"s{text.partition('.')[2]}", name, str(value)] += 1
    assert (rated("candidate", "system", "criterion", "rating"), len(given)) == (given, 30)


def test_a_pairwise_design_of_four_systems(design):
    (_, page), given, choices = design(PAIRWISE, 4), [], ["B", "No difference"]
    for _ in each_page(page):
        first, second = (f"s{t[-1]}" for t in page.locator(".text span").all_inner_texts())
        page.get_by_label(choice := choices.pop(), exact=True).check()
        given.append((first, second, second if choice == "B" else "tie"))
    rows = exported("trial", "--choices")
    assert [(row["first"], row["second"], row["choice"]) for row in rows] == given


@pytest.fixture
def mixed(open_study, server):
    asked = criteria("scale", "pair", "ranking", "best_worst", "text", scale="points = 11")
    labelled = (
        '[[criteria]]\nname = "n"\ntext = "Well?"\nresponse = "scale"\nlabels = ["No", "Yes"]'
    )
    paragraph = "A sentence that goes on for a while, as in a paragraph. " * 4
    rows = [f'phrase {i},s{s},"{paragraph}{s}"' for i in range(3) for s in range(2)]
    open_study(asked + labelled, items=3, candidates=rows, preset="none")
    return f"{server}/s/trial/"


BUTTONS = {"r1": 11, "r2": 2, "r3": 1, "r4": 1, "r5": 2, "r6": 2, "r6-1": 1, "r7": 1, "r7-1": 2}
STORED = [11, 2, 1, 1, 2, 1, 2, 1, 1, 2, "why"]


def button(page, name, value):
    return page.locator(f'[name="{name}"][value="{value}"]')


def stored():
    return [each.text or each.value for each in Answer.objects.order_by("id")]


def test_touch_at_320_pixels_with_problems_a_reload_and_no_axe_violation(mixed, new_page):
    page = new_page(**PHONE)
    begin(page, mixed)
    assert (page.locator(":checked").count(), accessibility_problems(page)) == (0, [])
    press(page, "Next")
    expect(page.locator(".problems li")).to_have_count(8)
    assert accessibility_problems(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    for name, value in (BUTTONS | {"r6-1": 2}).items():
        button(page, name, value).tap()
    page.get_by_role("textbox").fill("why")
    expect(page.locator(".problems li")).to_have_text(["Your ranking?"])
    button(page, "r6-1", 1).tap()
    page.reload()
    press(page, "Next")
    sliders_of(page, 2)
    assert stored() == STORED


def test_the_keyboard_alone_answers_every_kind(mixed, new_page):
    page = new_page()
    begin(page, mixed)
    for value in BUTTONS.values():
        for key in ["Tab", "Space", *["ArrowRight"] * (value - 1)]:
            page.keyboard.press(key)
    for key in ["Tab", *"why", "Tab", "Enter"]:
        page.keyboard.press(key)
    sliders_of(page, 2)
    assert stored() == STORED


def test_without_javascript_a_refused_page_keeps_its_answers(mixed, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(mixed)
    for name in ("I agree", "Start"):
        page.get_by_role("button", name=name).press("Enter")
    for name, value in BUTTONS.items():
        button(page, name, value).press("Space")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator(".problems li")).to_have_count(1)
    page.get_by_role("textbox").fill("why")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert stored() == STORED


def test_paragraphs_stand_side_by_side_and_scrolling_keys_change_no_answer(mixed, new_page):
    page = new_page(viewport={"width": 1280, "height": 600})
    begin(page, mixed)
    left, right = (text.bounding_box() for text in page.locator(".text").all())
    assert (left["y"] == right["y"], left["width"] > 450) == (True, True)
    for text, side in zip((left, right), page.locator(".sides label").all(), strict=True):
        assert side.bounding_box()["x"] == pytest.approx(text["x"], abs=2)
    button(page, "r1", 3).click()
    expect(page.locator(".options").first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(button(page, "r1", 3)).to_be_checked()


@pytest.mark.parametrize("kind", kinds())
def test_a_first_page_weighs_under_30_kb_with_all_that_it_loads(client, open_study, kind):
    open_study(criteria(kind), **outputs(3, 4))
    html = client.post(consent(client, "/s/trial/"), {"step": 0}, follow=True).content
    files = re.findall(r'"/static/([^"]+)"', html.decode())
    assert len(files) >= 5
    assert len(html) + sum(Path(finders.find(name)).stat().st_size for name in files) < 30_000


def test_a_candidate_takes_its_direction_from_its_own_text(open_study, server, new_page):
    rows = [
        f"phrase {i},{s},{text}"
        for i in range(3)
        for s, text in enumerate(["نص Python جميل", "نص"])
    ]
    open_study(criteria("pair"), items=3, candidates=rows, preset="none")
    begin(page := new_page(), f"{server}/s/trial/")
    expect(page.locator(".text").first).to_have_css("direction", "rtl")
