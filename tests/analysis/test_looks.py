"""A stored study with planned looks."""

import json
import random
import re
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
from django.db.models.functions import Now

from analysis import looks as taking
from analysis.tasks import take_look
from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.models import Look, Study
from survey.pages.plans import page_of
from survey.pages.script import launched_script
from survey.taking.assignment import TurnedAway
from survey.taking.forms import Submission
from survey.taking.looking import take_due_looks
from survey.taking.submitting import submit
from tests.settings import TEST_REDIS_URL
from tests.support.helpers import command, command_json, hidden_fields, join, succeed
from tests.support.network import free_port, listening, wait_until
from tests.support.studies import PROLIFIC, criteria, outputs
from tropelab import api
from tropelab.errors import UserError
from tropelab.site.jobs.dispatch import reclaim
from tropelab.statistics.looks.schedule import Decision

KEYS = outputs(8, 2) | {"participants": 16, "items_per_participant": 8, "looks": 4}


def rating(person, text, lead=30):
    return 40 + lead * text.endswith(".1") + random.Random(f"{person} {text}").randint(-20, 20)


def finish(visit, lead=30):
    script = launched_script(visit.study_id)
    while not visit.has_ended:
        page, given = page_of(script, visit.plan[visit.step]), []
        for ask in getattr(page, "asks", []):
            text = page.stimulus.candidates[page.shown[ask.positions[0] - 1]]
            given += page.given(ask, (rating(visit.number, text, lead),))
        submit(visit, Submission(given))


def recruit(study, count, lead=30):
    for _ in range(count):
        finish(join(study, f"worker{study.visits.count()}"), lead)


def status():
    return " ".join(command("status", "trial").split())


def main(found):
    return found["analyses"][0]["contrasts"][0]


@pytest.fixture
def stopped(open_study):
    """At its first look, with a fifth person still at work."""
    study = open_study(**KEYS)
    recruit(study, 4)
    study.at_work = join(study, "slow")
    take_due_looks(study)
    return study


def test_a_stop_admits_nobody_and_those_at_work_finish_and_are_paid(stopped):
    with pytest.raises(TurnedAway, match="closed"):
        join(stopped, "late")
    finish(stopped.at_work)
    assert stopped.at_work.code in command("payments", "trial")
    found = command_json("analyze", "trial")
    assert (found["stopped_at"], found["departures"], found["still_collecting"]) == (4, [], False)
    assert [(each["name"], each["participants"]) for each in found["analyses"]] == [
        ("combined", 4),
        ("combined_all_usable", 5),
    ]
    assert "Look 1, at 4 usable: stop, as every planned comparison is decided." in status()
    assert "Look 2, at 8 usable: not needed." in status()


def test_a_look_has_exactly_those_who_had_finished_however_late_it_is_taken(open_study):
    study = open_study(**KEYS)
    recruit(study, 9)
    command("exclude", "trial", "p0001", "--reason", "a bot")
    assert list(study.looks.values_list("number", "people")) == [(1, [1, 2, 3, 4])]
    take_due_looks(study)
    assert list(study.looks.values_list("decision", flat=True)) == [Decision.STOP]
    assert main(command_json("analyze", "trial"))["participants"] == 4


def test_exclusions_and_erasures_do_not_rewrite_a_look(stopped, blank_figures):
    before = command_json("analyze", "trial")
    command("exclude", "trial", "p0001", "--reason", "a bot")
    command("erase", "trial", "worker1")
    after = command_json("analyze", "trial")
    assert after["looks"] == before["looks"]
    for key in ("estimate", "p", "ci_low", "clear", "participants"):
        assert main(after)[key] == main(before)[key]
    assert after["analyses"][1]["participants"] == 2
    told = " ".join(command("analyze", "trial").split())
    assert "1 came to be excluded once it was due" in told
    assert "1 participant whose answers have since been erased" in told


def test_someone_restored_after_the_last_look_is_not_said_to_have_been_late(open_study):
    study = open_study(**KEYS)
    recruit(study, 2)
    command("exclude", "trial", "p0001", "--reason", "a bot")
    recruit(study, 4)
    take_due_looks(study)
    command("exclude", "trial", "p0001", "--restore", "--reason", "no bot")
    report = api.analyze(taking.dataset_to_analyze(study))
    assert "p0001 was excluded at the last look, and restored since" in report.cautions[-1]
    left_out = report.results.data.people.set_index("participant")["exclusion_reason"]
    assert left_out["p0006"] == "finished after the last look" != left_out["p0001"]


def test_a_look_whose_people_are_all_erased_says_so(stopped):
    finish(stopped.at_work)
    for number in range(4):
        command("erase", "trial", f"worker{number}")
    with pytest.raises(UserError, match="everyone whom the last look had has been erased"):
        command("analyze", "trial")


def test_another_question_is_worked_out_for_the_same_looks(stopped):
    planned, other = (command_json("analyze", "trial", *o) for o in ([], ["--reference", "s1"]))
    assert other["looks"] == planned["looks"]
    assert main(other)["estimate"] == pytest.approx(-main(planned)["estimate"])
    assert main(other)["p"] == pytest.approx(main(planned)["p"], rel=1e-2)


def test_a_look_that_is_delivered_twice_or_outlives_its_worker_is_stored_once(open_study):
    study = open_study(**KEYS)
    recruit(study, 4)
    study.looks.update(state=Look.State.RUNNING, due_at=Now() - timedelta(seconds=1))
    slow = study.looks.get()
    assert reclaim(Look)
    for _ in range(2):
        take_look(slow.id)
    record = study.looks.get().record
    command("erase", "trial", "worker0")
    taking.fill_look(slow)  # The first worker was not dead after all.
    assert study.looks.get().record == record
    assert study.events.filter(kind="looked").count() == 1


def test_a_failed_look_is_shown_and_tried_again(open_study, monkeypatch):
    study = open_study(**KEYS)
    recruit(study, 4)
    with monkeypatch.context() as patch:
        patch.setattr(taking, "take_look", lambda *_: 1 / 0)
        take_due_looks(study)
    assert "Look 1 failed (ZeroDivisionError" in status()
    recruit(study, 1)
    take_look(study.looks.get().id)
    assert study.looks.values_list("people", "decision").get() == ([1, 2, 3, 4], Decision.STOP)


def test_only_the_decisions_are_seen_until_the_study_ends(open_study):
    study = open_study(**KEYS)
    recruit(study, 9, lead=0)
    with pytest.raises(UserError, match="result is hidden"):
        command("analyze", "trial")
    assert "Look 2, at 8 usable: go on. Look 3, at 12 usable: not reached." in status()
    recruit(study, 7, lead=0)
    found = command_json("analyze", "trial")
    assert [look["decision"] for look in found["looks"]] == ["continue"] * 3 + ["end"]
    assert (found["stopped_at"], Study.objects.get().status) == (None, "closed")


def test_a_look_that_has_not_decided_waits_for_an_erased_persons_replacement(open_study):
    study = open_study(**KEYS)
    recruit(study, 4)
    running = study.looks.get()
    command("erase", "trial", "worker1")
    taking.fill_look(running)
    assert not study.looks.exists()
    finish(join(study, "next"))
    assert study.looks.get().people == [1, 3, 4, 5]


def test_a_study_that_is_closed_by_hand_is_cut_short_for_good(open_study):
    study = open_study(**KEYS)
    recruit(study, 6, lead=0)
    at_work = [join(study, name) for name in "abc"]
    command("close", "trial")
    for visit in at_work:
        finish(visit)
    with pytest.raises(UserError, match="closed for good"):
        command("resume", "trial")
    found = command_json("analyze", "trial")
    assert "Look 2, at 6 usable: cut short" in status()
    assert [(look["participants"], look["decision"]) for look in found["looks"]] == [
        (4, "continue"),
        (6, "cut short"),
    ]
    assert "Closed with 6 of 16" in found["departures"][0]


def test_a_study_that_was_closed_before_anyone_finished_can_be_reopened(open_study):
    study = open_study(**KEYS)
    command("close", "trial")
    command("resume", "trial")
    recruit(study, 4)
    report = api.analyze(taking.dataset_to_analyze(study))
    assert len(report.results.data.queue) == report.to_dict()["stopped_at"] == 4


def test_a_stop_for_futility_says_so(open_study):
    study = open_study(**KEYS, futility=True)
    recruit(study, 12, lead=0)
    take_due_looks(study)
    assert "stop for futility." in status()


def test_the_size_cannot_grow_and_a_stop_is_final(stopped):
    with pytest.raises(UserError, match="cannot grow"):
        command("enlarge", "trial", 20)
    for name in ("resume", "pause"):
        with pytest.raises(UserError, match="closed for good"):
            command(name, "trial")


def test_with_a_recruiter_status_says_how_many_places_to_open_and_when_to_stop(open_study):
    study = open_study(PROLIFIC, **KEYS)
    assert "To reach look 1, Prolific needs 4 places in all" in status()
    recruit(study, 2)
    command("exclude", "trial", "p0001", "--reason", "a bot")
    assert "5 places in all: 2 for those who have finished, and 3 more" in status()
    recruit(study, 3)
    assert "Open no more places on Prolific until look 1 has decided" in status()
    assert "No worker is running" in status()
    take_due_looks(study)
    assert "Stop it on Prolific too" in status()
    assert "places in all" not in status()


@pytest.mark.parametrize("kind", ["slider", "scale", "pair", "ranking", "best_worst"])
def test_a_rehearsal_of_every_kind_stops_by_itself(db, study_file, kind):
    keys = outputs(12, 3) | {"participants": 24, "items_per_participant": 12, "looks": 3}
    load_study(study_file(f'[analysis]\ncontrasts = "reference"\n{criteria(kind, "text")}', **keys))
    assert "Look 3, at 24 usable: not needed" in command("simulate", "trial", "--effect", 45)
    found = command_json("analyze", "trial-simulated")
    assert found["stopped_at"] == found["analyses"][0]["participants"]
    assert all(contrast["clear"] for contrast in found["analyses"][0]["contrasts"])


def test_a_record_survives_json_without_nan(stopped):
    look = taking.Record.model_validate(stopped.looks.get().record).root
    stored = json.loads(taking.Record(look).model_dump_json().replace('"se":', '"se":"NaN","was":'))
    assert '"se":"NaN"' in taking.Record.model_validate(stored).model_dump_json()


@pytest.mark.parametrize(
    ("keys", "problem"),
    [({"participants": 11}, "at least 12 usable"), (outputs(8, 1), "nothing to decide")],
)
def test_looks_that_cannot_work_stop_the_launch(db, study_file, keys, problem):
    (obstacle,) = review_study(load_study(study_file(**KEYS | keys))).obstacles
    assert problem in obstacle


def test_the_preregistration_states_the_looks(db, study_file):
    load_study(study_file(**KEYS))
    command("preregister", "trial", "--out", "plan.html")
    text = Path("plan.html").read_text(encoding="utf-8")
    assert "planned at 4, 8, 12 and 16 usable participants" in text
    assert "No result is looked at" not in text


def take_over_http(link, person):
    """Whether the person was admitted."""
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=30) as browser:
        page = browser.get(link)
        page = browser.post(link, data=hidden_fields(page) | {"consent": "yes"})
        if "/v/" not in page.url.path:
            return False
        while "completion code" not in page.text:
            sliders = dict(re.findall(r'for="(r\d+)".*?(text \d+\.\d)', page.text, re.DOTALL))
            given = {name: rating(person, text) for name, text in sliders.items()}
            page = browser.post(page.url, data=hidden_fields(page) | given).raise_for_status()
    return True


def test_a_live_study_stops_by_itself(transactional_db, study_file, start):
    """With Redis if there is one."""
    port, env = free_port(), {"REDIS_URL": TEST_REDIS_URL}
    command("load_study", study_file(**KEYS | {"participants": 40}))
    command("launch", "trial")
    start("serve", "--port", port, "--workers", 1, "--no-worker", **env)
    start("worker", "--queue", "analyses", **env)
    wait_until(lambda: listening(port))
    link = f"http://127.0.0.1:{port}/s/trial/"
    assert all(take_over_http(link, person) for person in range(10))
    wait_until(lambda: Look.objects.get().decision, 60)
    assert not take_over_http(link, 10)
    found = json.loads(succeed("analyze", "trial", "--json"))
    assert (found["stopped_at"], main(found)["clear"], Look.objects.get().attempts) == (10, True, 1)
