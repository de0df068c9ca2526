"""The cap, lapsed holds, and who counts as usable."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import httpx
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from survey.design.spec import Design
from survey.design.wording import Wording
from survey.models import Study
from survey.monitoring import control
from survey.monitoring.standing import advice, standing
from survey.taking.assignment import TurnedAway, keep_place
from tests.support.helpers import answer, command, exported, hidden_fields, join, planned_items
from tests.support.studies import PROLIFIC, expire, link, wait
from tropelab.errors import UserError

FOUR = {"r1": 0, "r2": 100, "r3": 50, "r4": 7}
GONE = Wording().place_gone


def finish(client, visit):
    """The page at which someone who opens their link and keeps answering ends up."""
    page = client.get(link(visit))
    while fields := hidden_fields(page):
        page = client.post(link(visit), fields | FOUR, follow=True)
    return page.text


def counts(study):
    study.refresh_from_db()
    now = standing(study)
    assert now.usable == study.usable
    return now.usable, now.surplus


def test_lapsed_holds_that_all_come_back_do_not_break_the_cap(client, open_study):
    study, visits = open_study(participants=4, max_completions=4, checks=[]), []
    for n in range(9):
        visits.append(answer(join(study, n), pages=2))
        wait(31)
    ends = [finish(client, visit) for visit in visits]
    assert [GONE in end for end in ends] == [False] * 4 + [True] * 5
    assert set(command("payments", "trial").split()) == {visit.code for visit in visits[:4]}


def test_someone_whose_place_is_gone_is_told_at_once_and_goes_on_when_one_is_free(
    client, open_study
):
    study = open_study(participants=1, checks=[])
    expire(late := answer(join(study, "late"), pages=2))
    other = join(study, "other")
    assert GONE in client.get(link(late)).text
    assert GONE in client.post(link(late), {"step": 2, **FOUR}).text
    expire(other)
    assert hidden_fields(client.get(link(late)))["step"] == "2"
    assert "All places" in client.get("/s/trial/").text
    assert late.code in finish(client, late)
    assert counts(study) == (1, 0)


def test_a_slow_worker_keeps_their_place(client, open_study):
    visit = join(open_study(participants=1, max_completions=1, checks=[]))
    for step in range(4):
        wait(14)
        assert "All places" in client.get("/s/trial/").text
        page = client.post(link(visit), {"step": step, **FOUR}, HTTP_X_IN_PLACE="1")
    assert visit.code in page.text


def test_coming_back_just_before_the_hold_ends_gives_time_for_the_page(client, open_study):
    visit = join(open_study(participants=1))
    wait(29)
    client.get(link(visit))
    wait(29)
    assert "All places" in client.get("/s/trial/").text


@pytest.mark.parametrize(("cap", "is_paid"), [(2, True), (1, False)])
def test_a_late_last_page_needs_only_room_under_the_cap(client, open_study, cap, is_paid):
    study = open_study(participants=1, max_completions=cap, checks=[])
    expire(late := answer(join(study, "late"), pages=3))
    answer(join(study, "prompt"))
    assert (late.code in client.post(link(late), {"step": 3, **FOUR}, follow=True).text) == is_paid
    assert counts(study) == (1, int(is_paid))


def test_the_last_page_itself_checks_the_cap(open_study):
    study = open_study(participants=1, max_completions=1, checks=[])
    expire(late := answer(join(study, "late"), pages=3))
    answer(join(study, "prompt"))
    with pytest.raises(TurnedAway, match="place_gone"):
        answer(late)
    late.refresh_from_db()
    assert (late.step, late.trials.count(), late.finished_at) == (3, 3, None)


@pytest.mark.parametrize("act", ["pause", "close"])
def test_pausing_and_closing_do_not_stop_someone_who_returns(client, open_study, act):
    study = open_study(participants=10, checks=[])
    expire(late := join(study, "late"))
    join(study, "other")
    command(act, "trial")
    assert late.code in finish(client, late)
    assert counts(study) == (1, 0)
    assert exported("trial", "--participants")[0]["surplus"] == "false"


def test_a_recruiters_person_is_never_stopped(client, open_study):
    study = open_study(PROLIFIC, participants=1, max_completions=1, checks=[])
    expire(late := join(study, "late"))
    answer(join(study, "prompt"))
    assert "C0DE" in finish(client, late)
    assert (counts(study), advice(study)) == ((1, 1), [])


@pytest.mark.django_db(transaction=True)
def test_twelve_who_return_together_and_newcomers_share_a_cap_of_four(open_study, server):
    study, visits = open_study(participants=4, max_completions=4, checks=[]), []
    for n in range(12):
        visits.append(answer(join(study, n), pages=2 + n % 2))
        wait(31)

    def take(n):
        """Gives whether they did any work, and whether they got a code."""
        with httpx.Client(base_url=server, follow_redirects=True, timeout=60) as browser:
            agreed, pages = {"consent": "yes", "nonce": f"{n:032x}"}, 0
            page = browser.post("/s/trial/", data=agreed) if n % 3 == 2 else None
            page = page or browser.get(link(visits[n // 3 * 2 + n % 3]))
            while fields := hidden_fields(page.raise_for_status()):
                page, pages = browser.post(page.url, data=fields | FOUR), pages + 1
            return pages > 0, "Your completion code" in page.text

    with ThreadPoolExecutor(18) as pool:
        outcomes = Counter(pool.map(take, range(18)))
    assert outcomes == {(True, True): 4, (False, False): 14}
    assert counts(study) == (4, 0)


def test_an_ordinary_page_takes_four_statements(client, open_study):
    visit = answer(join(open_study(checks=[])), pages=1)
    with CaptureQueriesContext(connection) as captured:
        client.post(link(visit), {"step": 1, **FOUR}, HTTP_X_IN_PLACE="1")
    verbs = [query["sql"].split()[0] for query in captured if "SAVEPOINT" not in query["sql"]]
    assert verbs == ["SELECT", "UPDATE", "INSERT", "INSERT"]


@pytest.mark.parametrize(
    ("language", "full", "start"),
    [
        ("de", "Voll.", "Ihr Platz"),
        ("it", "Al completo.", "Al completo."),
        ("en", Wording().full, "Your place"),
    ],
)
def test_a_stored_design_gets_the_message_in_its_language(language, full, start):
    stored = {"title": "T", "consent": "C", "language": language, "wording": {"full": full}}
    assert Design.model_validate(stored).wording.place_gone.startswith(start)


def test_excluding_and_restoring_leave_a_complete_study_complete(open_study):
    study = open_study(PROLIFIC, items=7, participants=12)
    join(study, "holds a place, and has returned it on Prolific")
    for visit in [join(study, n) for n in range(12)]:
        answer(visit)
    command("exclude", "trial", "p0005", "--reason", "Why")
    assert "needs 13 places" in command("status", "trial")
    command("exclude", "trial", "p0005", "--reason", "Why not", "--restore")
    assert (counts(study), advice(study), study.is_collecting) == ((12, 0), [], False)


@pytest.mark.parametrize(
    "act",
    [("exclude", "p0001", "--reason", "Why"), ("erase", "p0001"), ("enlarge", 2)],
    ids=lambda act: act[0],
)
def test_a_freed_place_goes_to_the_surplus_person_who_finished_first(open_study, act):
    study = open_study(PROLIFIC, participants=1)
    first, second, third = (join(study, n) for n in range(3))
    for visit in (first, third, second):
        answer(visit)
    command(act[0], "trial", *act[1:])
    marks = {row["participant"]: row["surplus"] for row in exported("trial", "--participants")}
    assert (marks["p0002"], marks["p0003"]) == ("true", "false")
    assert counts(study) == (study.participants, 1)


def test_the_cap_cannot_be_set_below_those_who_have_finished_or_are_at_work(open_study):
    study = open_study(participants=2)
    answer(join(study, "failed"), passing=False)
    join(study, 1), join(study, 2)
    with pytest.raises(UserError, match="must be from 3 to"):
        command("enlarge", "trial", 2, "--max-completions", 2)


def test_no_cap_is_promised_with_a_recruiter(open_study, tmp_path, capsys):
    study = open_study(PROLIFIC, participants=2, max_completions=2)
    for n in range(3):
        answer(join(study, n), passing=False)
    command("print_study", "trial")
    assert "completions" not in (tmp_path / "trial.html").read_text()
    status = command("status", "trial")
    assert ("needs 5 places in all: add 3" in status, "cap" in status) == (True, False)
    assert "cap" not in command("enlarge", "trial", 3, "--max-completions", 9)
    assert "--max-completions was not used" in capsys.readouterr().err


def test_the_totals_add_up_after_erasures(open_study):
    study = open_study(PROLIFIC, participants=6)
    for kind in ("kept", "erased"):
        answer(join(study, f"{kind}-usable"))
        answer(join(study, f"{kind}-excluded"), passing=False)
        answer(join(study, f"{kind}-unfinished"), pages=1)
    for kind in ("usable", "excluded", "unfinished"):
        command("erase", "trial", f"erased-{kind}")
    lines = [" ".join(line.split()) for line in command("status", "trial").splitlines()]
    assert lines[2:9] == [
        "Consented 6",
        "At work 1",
        "Left early 0",
        "Excluded: failed a check 1",
        "Erased 3",
        "Surplus 0",
        "Usable 1 of 6",
    ]
    assert "Completions: 4, including 2 since erased." in lines[-3]
    assert "needs 9 places in all" in lines[-2]


@pytest.mark.parametrize(
    "act", [lambda s: control.decide(s, 1, True, "Why"), lambda s: control.erase_visit(s, 1)]
)
def test_acting_on_someone_who_has_just_been_erased_is_explained(open_study, act):
    answer(join(study := open_study()))
    control.erase_visit(study, 1)
    with pytest.raises(UserError, match="no p0001; they may just have been erased"):
        act(study)


def test_a_clock_set_back_stores_no_negative_time_and_flags_nobody(open_study):
    study = open_study("[exclusions]\nspeeding = true", items_per_participant=1, checks=[])
    visit = answer(join(study), pages=1, seconds=5)
    visit.seen_at = timezone.now() + timedelta(hours=1)
    answer(visit, focus_losses=0)
    assert {row["seconds"] for row in exported("trial")} == {"0.0"}
    assert (visit.flags, visit.exclusion) == ([], "")


def test_the_payment_list_keeps_flags_out_of_what_is_pasted(open_study, capsys, tmp_path):
    study = open_study()
    person = answer(join(study, "a"), seconds=30, focus_losses=0)
    script = answer(join(study, "b"))
    assert command("payments", "trial") == f"{person.code}\n{script.code}\n"
    assert capsys.readouterr().err.splitlines() == [
        "Flagged, 1 of the 2 listed:",
        f"{script.code}  speeding; no JavaScript",
    ]
    command("payments", "trial", "--out", tmp_path / "pay.csv")
    assert (tmp_path / "pay.csv").read_text("utf-8-sig").splitlines() == [
        "code,flags",
        f"{person.code},",
        f"{script.code},speeding; no JavaScript",
    ]


def act_on(study, act, visit):
    if act == "lapse":
        expire(visit)
    elif act == "erase":
        control.erase_visit(study, visit.number)
    elif act == "enlarge":
        control.enlarge(study, study.participants + 1, study.max_completions + 1)
    elif visit.finished_at:
        control.decide(study, visit.number, not visit.exclusion, "Why")
    else:
        keep_place(visit)
        try:
            answer(visit, passing=act != "fail", pages=1 if act == "page" else None)
        except TurnedAway:
            pytest.fail("someone who was shown a page was then refused")


ACTS = ["arrive"] * 4 + ["finish"] * 3 + ["lapse"] * 2 + ["page", "fail", "erase", "enlarge"]


@settings(max_examples=60)
@given(
    recruiter=st.sampled_from(["", PROLIFIC]),
    wanted=st.integers(1, 3),
    spare=st.integers(0, 2),
    acts=st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 99)), min_size=25, max_size=40),
)
def test_the_books_are_right_after_every_event(open_study, recruiter, wanted, spare, acts):
    keys = {"participants": wanted, "max_completions": wanted + spare, "items_per_participant": 1}
    with transaction.atomic():
        study = open_study(recruiter, items=3, slug=f"s{Study.objects.count()}", **keys)
        visits, paid = [], set()
        for name, (act, pick) in enumerate(acts):
            with suppress(TurnedAway):
                if act == "arrive" or not visits:
                    join(study, name)
                else:
                    act_on(study, act, visits[pick % len(visits)])
            study.refresh_from_db()
            visits, now = list(study.visits.order_by("number")), standing(study)
            paid |= {visit.number for visit in visits if visit.finished_at}
            good = sum(bool(visit.finished_at and not visit.exclusion) for visit in visits)
            placed = [visit for visit in visits if visit.place != "released"]

            assert study.completions == len(paid) == now.finished + now.erased_finishers
            assert recruiter or study.completions + study.held <= study.max_completions
            assert study.usable == now.usable == min(good, study.participants)
            assert now.surplus == good - study.usable == sum(visit.surplus for visit in visits)
            assert study.held + study.usable == len(placed)
            assert now.arrivals == now.working + now.left + now.finished + now.erased
            assert Counter({item.id: item.coverage for item in study.items.all()}) == Counter(
                item for visit in placed for item in planned_items(visit)
            )
