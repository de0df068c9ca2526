"""A database that 0.1.0 wrote opens whole."""

import json
import re
from pathlib import Path

import pytest

from tests.support.helpers import csv_rows, hidden_fields, succeed
from tests.support.network import wait_until
from tests.support.released import assert_same_cells, log_in

TABLES = {"ratings": [], "participants": ["--participants"], "candidates": ["--candidates"]}


def estimates(analyses):
    return {
        (analysis["name"], key): analysis["contrasts"][0][key]
        for analysis in analyses
        for key in ("estimate", "se")
    }


@pytest.mark.parametrize("slug", ["open", "prolific", "draft"])
def test_exports_estimates_and_payment_lists_stay_the_same(released, expected, slug):
    before = expected["studies"][slug]
    for table, flag in TABLES.items():
        assert_same_cells(succeed("export", slug, *flag, **released), before[table])
    assert succeed("payments", slug, **released) == before["payments"]
    succeed("payments", slug, "--out", "paid.csv", **released)
    assert_same_cells(Path("paid.csv").read_text("utf-8-sig"), before["payment_table"])
    analyses = json.loads(succeed("analyze", slug, "--json", **released))["analyses"]
    assert estimates(analyses) == pytest.approx(estimates(before["analyses"]), abs=1e-3)


def test_a_half_finished_visit_can_be_finished_and_is_paid(released, expected, browser):
    visit = expected["half_finished"]
    page = browser.get(link := f"/s/open/v/{visit['token']}/")
    assert hidden_fields(page)["step"] == str(visit["step"])
    for _ in range(3):
        page = browser.post(link, data=hidden_fields(page) | {f"r{k}": 20 * k for k in range(1, 5)})
    assert visit["code"] in page.text
    assert visit["code"] in succeed("payments", "open", **released).split()
    last = csv_rows(succeed("export", "open", "--participants", **released))[-1]
    assert (last["pages"], last["exclusion_reason"]) == ("6", "")


def test_accounts_and_reports_are_kept_and_waiting_work_is_done(expected, browser):
    studies = log_in(browser, "colleague", "another made-up one")
    assert re.findall(r'href="/studies/(\w+)/"', studies) == ["open"]
    results = browser.get("/studies/open/results/").text
    assert expected["finding"] in results
    assert "Tropelab report" in browser.get(re.search(r'/reports/\d+/(?=")', results)[0]).text
    log_in(browser, "owner", "a made-up password")
    wait_until(lambda: "Read the report" in browser.get("/uploads/").text, 90)


def test_the_file_that_a_failed_analysis_kept_is_gone(released):
    script = "print([bytes(r.upload) for r in Report.objects.filter(state='failed')])"
    succeed("status", "open", **released)
    assert succeed("shell", "-v0", "-c", script, **released).strip() == "[b'']"


def test_earlier_exclusions_name_their_participant(released):
    script = "print(*(f'{e.decided_on} {e.text}' for e in Event.objects.all()), sep='\\n')"
    succeed("status", "open", **released)
    events = succeed("shell", "-v0", "-c", script, **released)
    decisions = re.findall(r"^(\w+) (?:Excluded|Restored) p0*(\d+):", events, re.MULTILINE)
    assert decisions
    assert [number for number, _ in decisions] == [named for _, named in decisions]
