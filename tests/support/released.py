"""Ways to look at the database of an earlier release."""

import csv
import io

from tests.support.helpers import hidden_fields


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def assert_same_cells(now, before):
    """A table may gain columns."""
    assert len(rows(now)) == len(rows(before))
    for new, old in zip(rows(now), rows(before), strict=True):
        assert {column: new[column] for column in old} == old


def log_in(browser, username, password):
    form = hidden_fields(browser.get("/login/")) | {"username": username, "password": password}
    return browser.post("/login/", data=form).text
