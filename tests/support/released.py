"""Ways to look at the database of an earlier release."""

from tests.support.helpers import csv_rows, hidden_fields


def assert_same_cells(now, before):
    """A table may gain columns."""
    assert len(csv_rows(now)) == len(csv_rows(before))
    for new, old in zip(csv_rows(now), csv_rows(before), strict=True):
        assert {column: new[column] for column in old} == old


def log_in(browser, username, password):
    form = hidden_fields(browser.get("/login/")) | {"username": username, "password": password}
    return browser.post("/login/", data=form).text
