"""A researcher's way through the dashboard, in Chromium, with the worker that `serve` starts."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from survey.models import Study
from tests.support.browsing import press, set_pace
from tests.support.helpers import accessibility_problems, answer, from_hub, join
from tests.support.network import free_port, listening, wait_until
from tropelab.systems.metaphor.options import GPT2

METAPHORS = (
    "icy stare\nbitter debate\nheavy silence\nTime is a thief\nnot a metaphor at all\nthin excuse"
)


@pytest.mark.django_db(transaction=True)
def test_from_a_list_of_metaphors_to_the_report_without_a_terminal(start, new_page):
    from_hub(GPT2)
    port = free_port()
    serve = start("serve", "--port", port, "--workers", 1)
    wait_until(lambda: listening(port))
    page = new_page()

    def see(text):
        expect(page.get_by_text(text).first).to_be_visible(timeout=180_000)
        assert accessibility_problems(page) == []

    def go(name, text):
        page.get_by_role("link", name=name, exact=True).first.click()
        see(text)

    page.goto(f"http://127.0.0.1:{port}/")
    see("No account yet?")
    page.goto(re.search(r"http\S+/setup/\S+", serve.log.read_text())[0])
    page.get_by_label("Username").fill("researcher")
    for field in page.get_by_label("Password").all():
        field.fill("a long phrase")
    see("Create the administrator")
    press(page, "Create it")
    see("No studies yet")

    go("New study", "Or upload them")
    page.get_by_label("Title").fill("Journey")
    press(page, "Create the draft")
    see("Paste some items")
    page.get_by_label("Items", exact=True).fill(METAPHORS)
    press(page, "Create the draft")
    see("has no candidates for 1 of the 6 items")
    expect(page.get_by_role("row", name="not a metaphor")).to_contain_text("failed")
    page.get_by_label("Drop thin excuse").check()
    press(page, "Save the dropped items")

    go("Wording", "Label at 100")
    page.get_by_label("Consent").fill("We ask for **five minutes**.")
    press(page, "Save")
    go("Rules", "Reference system")
    go("Plan and launch", "only 4 items can be shown")
    expect(page.get_by_role("button", name="Launch")).to_be_disabled()
    go("Recruiting", "Cap on completions")
    page.get_by_label("Usable participants").fill("5")
    page.get_by_label("Items for each").fill("3")
    page.get_by_label("Prolific").check()
    page.get_by_label("Completion code").fill("C0DE")
    press(page, "Save")
    go("Plan and launch", "Likely cost")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Preview as a participant").click()
    expect(opened.value.get_by_text("five minutes")).to_be_visible()
    opened.value.close()
    press(page, "Launch")
    see("Nobody has come yet")
    link = page.get_by_label("Link for Prolific").input_value()
    assert link.startswith(
        f"http://127.0.0.1:{port}/s/journey/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
    )

    set_pace(person := new_page(), 50)
    person.goto(re.sub(r"\{\{%\w+%\}\}", "first", link))
    press(person, "I agree")
    press(person, "Start")
    for number in (1, 2, 3, 4):
        expect(person.get_by_text(f"Page {number} of 5")).to_be_visible()
        for row in person.locator(".slider").all():
            row.get_by_role("slider").press("Home" if "warm" in row.inner_text() else "End")
        press(person, "Next")
    person.get_by_role("textbox").fill("That was fun")
    press(person, "Finish")
    see("That was fun")  # Without a reload.
    for n in range(5):
        answer(join(Study.objects.get(), f"other-{n}"), passing=n > 0)
    see("5 of 5 usable")

    go("Participants", "failed a check")
    go("p0001", "Answers, from the top")
    go("Payments", "Compare with Prolific")
    assert len(page.get_by_label("Their IDs").input_value().split()) == 6
    go("Settings", "Who can work on it")
    go("Results", "None yet")
    press(page, "Run the analysis")
    see("by 5 participants")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download with figures").click()
    assert "reproduce.R" in zipfile.ZipFile(download.value.path()).namelist()
    go("Read the report", "Variance components")

    page.go_back()
    go("Analyse a file", "Lowest possible rating")
    go("Try a metaphor", "Such as")
    page.get_by_label("A metaphor").fill("corrosive corruption")
    page.get_by_label("lm:").uncheck()
    press(page, "Interpret")
    see("cosine")
    expect(page.get_by_role("row", name="pervasive").first).to_be_visible()
    go("Studies", "Journey")
