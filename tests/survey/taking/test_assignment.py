from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from survey.models import Study
from survey.taking.assignment import TurnedAway
from tests.support.helpers import (
    answer,
    command,
    consent,
    hidden_fields,
    join,
    planned_items,
    ratings_stored,
)
from tests.support.studies import PROLIFIC, expire, run_crowd


def spread(study):
    """How many more usable raters one item has than another."""
    used = study.visits.filter(exclusion="", surplus=False).exclude(finished_at=None)
    raters = Counter(item for visit in used for item in planned_items(visit))
    counts = [raters[item.id] for item in study.items.all()]
    return max(counts) - min(counts)


def test_raters_per_item_differ_by_at_most_one_despite_dropouts_and_failed_checks(open_study):
    study = open_study(items=109, participants=60, items_per_participant=12, max_completions=200)
    run_crowd(study, Random(1), dropping=0.3, failing=0.4)
    study.refresh_from_db()
    assert (study.usable, study.held, spread(study)) == (60, 0, 1)
    assert study.arrivals > 120
    sets = {frozenset(planned_items(visit)) for visit in study.visits.all()}
    assert len(sets) > 0.75 * study.arrivals


@settings(max_examples=25)
@given(
    items=st.integers(3, 9), each=st.integers(1, 3), wanted=st.integers(1, 7), seed=st.integers()
)
def test_balance_and_the_counters_hold_for_any_order_of_events(
    open_study, items, each, wanted, seed
):
    with transaction.atomic():
        keys = {"participants": wanted, "items_per_participant": each, "max_completions": 999}
        study = open_study(items=items, slug=f"s{Study.objects.count()}", **keys)
        run_crowd(study, Random(seed), dropping=0.3, failing=0.4)
    study.refresh_from_db()
    assert spread(study) <= 1
    assert (study.usable, study.held) == (wanted, 0)
    assert study.completions == study.visits.exclude(finished_at=None).count()
    assert sum(item.coverage for item in study.items.all()) == wanted * each


def test_full_is_said_only_while_every_place_is_finished_or_held(client, open_study):
    study = open_study(participants=2)
    answer(join(study, "done"))
    holder = join(study, "holder")
    assert "All places" in client.get("/s/trial/").text
    expire(holder)
    assert "I agree" in client.get("/s/trial/").text
    assert set(planned_items(join(study, "next"))) == set(planned_items(holder))


def test_an_excluded_participants_items_are_offered_again(open_study):
    study = open_study(participants=2)
    answer(join(study, "good"))
    failed = answer(join(study, "bad"), passing=False)
    assert set(planned_items(join(study, "next"))) == set(planned_items(failed))


def test_the_cap_on_completions_ends_recruitment(open_study):
    study = open_study(participants=2, max_completions=3)
    for name in "abc":
        answer(join(study, name), passing=False)
    with pytest.raises(TurnedAway, match="full"):
        join(study, "d")
    assert "cap of 3" in command("status", "trial")
    command("enlarge", "trial", 2, "--max-completions", 4)
    assert join(study, "d").number == 4


def test_a_recruiters_arrivals_are_never_turned_away_and_places_to_add_are_told(open_study):
    study = open_study(PROLIFIC, participants=4)
    returned, *others = (join(study, n) for n in range(4))
    for visit in others:
        answer(visit, pages=1)
    # Prolific has seen the first return their place, and sends another while our hold stands.
    others.append(join(study, "replacement"))
    assert set(planned_items(others[-1])) == set(planned_items(returned))
    for visit, passing in zip(others, (True, False, False, True), strict=True):
        answer(visit, passing=passing)
    assert "needs 6 places in all: add 2" in command("status", "trial")


def test_a_page_costs_the_same_queries_whatever_is_stored(client, open_study):
    study = open_study(participants=100, checks=[])

    def queries():
        with CaptureQueriesContext(connection) as captured:
            link = consent(client, "/s/trial/")
            for step in range(4):
                client.post(link, {"step": step, "r1": 1, "r2": 2, "r3": 3, "r4": 4}, follow=True)
        return len(captured)

    queries()
    few = queries()
    for n in range(50):
        answer(join(study, n))
    assert queries() == few


@pytest.mark.django_db(transaction=True)
def test_thirty_simultaneous_arrivals_for_ten_places_fill_exactly_ten(open_study, server):
    study = open_study(participants=10)

    def arrive(n):
        return httpx.post(f"{server}/s/trial/", data={"consent": "yes", "nonce": f"{n:032x}"})

    with ThreadPoolExecutor(30) as pool:
        statuses = Counter(response.status_code for response in pool.map(arrive, range(30)))
    assert statuses == {303: 10, 200: 20}
    assert {item.coverage for item in study.items.all()} == {5}


@pytest.mark.django_db(transaction=True)
def test_concurrent_raters_who_post_everything_twice_are_stored_once(open_study, server):
    study = open_study(PROLIFIC, participants=20, checks=[])

    def take(n):
        """Two of these run at once for each person, as from two tabs."""
        with httpx.Client(follow_redirects=True, timeout=60) as browser:
            page = browser.post(
                f"{server}/s/trial/?PROLIFIC_PID=p{n // 2}", data={"consent": "yes"}
            )
            while "C0DE" not in page.raise_for_status().text:
                sliders = {f"r{k}": n for k in (1, 2, 3, 4)}
                page = browser.post(page.url, data=hidden_fields(page) | sliders)

    with ThreadPoolExecutor(40) as pool:
        list(pool.map(take, range(40)))
    study.refresh_from_db()
    assert (study.arrivals, study.completions, study.usable, study.held) == (20, 20, 20, 0)
    assert ratings_stored().count() == 20 * 3 * 4
    assert spread(study) == 0
