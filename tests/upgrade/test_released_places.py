"""The places of a database that 0.1.0 wrote are counted by the present rule."""

from tests.support.helpers import succeed


def status(slug, released):
    return [" ".join(line.split()) for line in succeed("status", slug, **released).splitlines()]


def test_a_late_finisher_is_usable_straight_after_the_upgrade(released):
    lines = status("open", released)
    assert {"Usable 6 of 10", "Surplus 0", "Erased 1"} <= set(lines)
    assert "Completions: 9, including 1 since erased. The cap is 20." in lines
    succeed("exclude", "open", "p0001", "--reason", "The late one", **released)
    assert "Usable 5 of 10" in status("open", released)


def test_a_complete_study_keeps_its_surplus_and_needs_no_more_places(released):
    lines = status("prolific", released)
    assert {"Usable 10 of 10", "Surplus 1", "Raters an item 5 to 5"} <= set(lines)
    assert not [line for line in lines if "needs" in line]
