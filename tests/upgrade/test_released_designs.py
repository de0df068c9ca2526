"""A database in the format of 0.2.0, with every kind of answer, scores and looks, opens whole."""

import html
import json

import pytest

from tests.support.helpers import hidden_fields, succeed
from tests.support.network import wait_until
from tests.support.released import assert_same_cells, log_in


@pytest.fixture
def release():
    return "0.2.0"


def differences(analysis):
    return {
        (each["criterion"], each["name"], c["system"], c["reference"]): c["difference"]
        for each in analysis["analyses"]
        for c in each["contrasts"]
    }


def test_exports_estimates_and_payment_lists_stay_the_same(released, expected):
    for command, table in expected["tables"].items():
        assert_same_cells(succeed(*command.split(), **released), table)
    for command, text in expected["lists"].items():
        assert succeed(*command.split(), **released) == text
    now = json.loads(succeed("analyze", "mixed", "--json", **released))
    assert differences(now) == pytest.approx(differences(expected["analysis"]), abs=1e-3)


def test_a_study_goes_on_from_its_first_look_to_its_last(released, expected, browser):
    visit = expected["half_finished"]
    page = browser.get(link := f"/s/looking/v/{visit['token']}/")
    assert hidden_fields(page)["step"] == str(visit["step"])
    reply = {"r1": 1, "r1-1": 2, "r1-2": 3, "r2": 1, "r2-1": 3}
    for _ in range(2):
        page = browser.post(link, data=hidden_fields(page) | reply)
    assert visit["code"] in page.text
    wait_until(lambda: "closed" in succeed("status", "looking", **released), 90)
    looks = json.loads(succeed("analyze", "looking", "--json", **released))["looks"]
    assert [(look["participants"], look["decision"]) for look in looks] == [
        (6, "continue"),
        (12, "end"),
    ]


def test_a_report_is_kept(expected, browser):
    log_in(browser, "owner", "a made-up password")
    results = html.unescape(browser.get("/studies/mixed/results/").text)
    assert all(line in results for line in expected["finding"].splitlines())
