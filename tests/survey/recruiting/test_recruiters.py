import html
import logging
import os
import re
import subprocess

import pytest

from survey.design.printout import printed
from survey.design.wording import Wording
from survey.models import Visit
from survey.monitoring.control import delete_study
from tests.support.helpers import answer, command, consent, exported, hidden_fields, join
from tests.support.studies import PROLIFIC
from tropelab import home
from tropelab.errors import UserError
from tropelab.site.logs import PrivateFormatter

CONNECT = '[recruiter]\nname = "connect"\nredirect_url = "https://connect.example/done/7"'
CREDIT = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=abc"
SONA = f'[recruiter]\nname = "sona"\ncredit_url = "{CREDIT}&survey_code=XXXX"'
MTURK = '[recruiter]\nname = "mturk"'
HIT = "hitId=H1&turkSubmitTo=https%3A%2F%2Fwww.mturk.com%2F"
WORDS = Wording()
RETURN = "Please go back to Prolific and return your submission."
RETURN_ON_CONNECT = "Please go back to CloudResearch Connect and return this task."
RETURN_ON_MTURK = "Please go back to Mechanical Turk and return this task."
CANCEL = "Please go back to SONA and cancel your sign-up for this study."


def next_step(response):
    """The sentences of a last page, and where its button leads."""
    card = html.unescape(response.text.partition("</h1>")[2].partition("next-person")[0])
    return re.findall("<p>(.*?)</p>", card), re.findall('(?:href|action)="(.*?)"', card)


@pytest.mark.parametrize(
    ("recruiter", "query", "way_back"),
    [
        (
            PROLIFIC,
            "PROLIFIC_PID=4711&STUDY_ID=s&SESSION_ID=x",
            "app.prolific.com/submissions/complete?cc=C0DE",
        ),
        (CONNECT, "participantId=4711", 'href="https://connect.example/done/7"'),
        (SONA, "id=4711", f'href="{CREDIT}&survey_code=4711"'),
        (
            MTURK,
            f"workerId=4711&assignmentId=A1&{HIT}",
            'action="https://www.mturk.com/mturk/externalSubmit"',
        ),
    ],
    ids=["prolific", "connect", "sona", "mturk"],
)
def test_even_an_excluded_participant_is_handed_back_and_paid(
    client, open_study, recruiter, query, way_back
):
    open_study(recruiter)
    link = consent(client, f"/s/trial/?{query}")
    assert way_back not in html.unescape(client.get(link).text)
    answer(Visit.objects.get(), passing=False)
    assert way_back in html.unescape(client.get(link).text)
    assert command("payments", "trial") == "4711\n"


@pytest.mark.parametrize(
    ("recruiter", "query"),
    [
        (PROLIFIC, ""),
        (PROLIFIC, "PROLIFIC_PID="),
        (PROLIFIC, "PROLIFIC_PID={{%25PROLIFIC_PID%25}}"),
        (PROLIFIC, "PROLIFIC_PID=PROLIFIC_PID"),
        (PROLIFIC, "PROLIFIC_PID=abc&SESSION_ID={{%25SESSION_ID%25}}"),
        (PROLIFIC, "PROLIFIC_PID=%3Dcmd()"),
        (PROLIFIC, "participantId=abc"),
        (SONA, "id=%25SURVEY_CODE%25"),
        (SONA, "id=12345678"),
        (MTURK, f"workerId=W&{HIT}"),
        (MTURK, "workerId=W&assignmentId=A&turkSubmitTo=https://www.mturk.com.evil.example"),
    ],
)
def test_a_broken_link_explains_itself_and_takes_no_place(client, open_study, recruiter, query):
    open_study(recruiter)
    for response in (
        client.get(f"/s/trial/?{query}"),
        client.post(f"/s/trial/?{query}", {"consent": "yes"}),
    ):
        assert response.status_code == 400
        assert "open the study again from" in response.text
    assert not Visit.objects.exists()


def test_the_link_is_given_in_the_form_that_the_recruiter_wants(open_study):
    open_study(PROLIFIC)
    assert "/s/trial/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&" in command(
        "status", "trial"
    )


def test_a_preview_on_mechanical_turk_takes_no_place(client, open_study):
    open_study(MTURK)
    link = "/s/trial/?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H1"
    text = client.post(link, {"consent": "yes"}).text
    assert ("May we?" in text, "I agree" in text, Visit.objects.count()) == (True, False, 0)


def test_two_people_with_one_assignment_id_stay_two_people(client, open_study):
    open_study(MTURK)
    first, second = (consent(client, f"/s/trial/?workerId={w}&assignmentId=A1&{HIT}") for w in "AB")
    assert first != second
    assert client.get(f"/s/trial/?workerId=A&assignmentId=A2&{HIT}")["Location"] == first
    answer(Visit.objects.get(identity="A"))
    assert 'name="assignmentId" value="A2"' in client.get(first).text


def test_a_second_browser_continues_the_visit_and_sees_no_stored_answer(client, open_study):
    open_study(PROLIFIC)
    link = consent(client, "/s/trial/?PROLIFIC_PID=abc")
    answer(Visit.objects.get(), value=73, pages=3)
    response = client.get("/s/trial/?PROLIFIC_PID=abc", follow=True)
    assert response.redirect_chain == [(link, 303)]
    assert "Page 3 of 4" in response.text
    assert "73" not in response.text


def test_declining_on_prolific_leads_back_with_its_own_code(client, open_study):
    open_study(PROLIFIC + '\nno_consent_code = "NOPE"')
    response = client.post("/s/trial/?PROLIFIC_PID=abc", {"consent": "no"})
    way_back = ["https://app.prolific.com/submissions/complete?cc=NOPE"]
    assert next_step(response) == ([WORDS.declined, RETURN], way_back)
    assert "completion code" not in response.text


def test_a_copy_can_bar_the_participants_of_the_original(client, open_study):
    answer(join(open_study(PROLIFIC), "abc"), pages=1)
    command("copy_study", "trial", "second", "--bar")
    command("launch", "second")
    barred = client.post("/s/second/?PROLIFIC_PID=abc", {"consent": "yes"})
    assert next_step(barred)[0] == [WORDS.barred, RETURN]
    assert "I agree" in client.get("/s/second/?PROLIFIC_PID=new").text
    assert exported("second", "--candidates") == exported("trial", "--candidates")


@pytest.mark.parametrize(
    ("tables", "keys", "message"),
    [
        ("", {"bar": ["other"]}, "cannot tell who took part"),
        (PROLIFIC, {"bar": ["other"]}, 'no study "other"'),
        (PROLIFIC, {"minutes": 16, "hold_minutes": 41}, "at least 42"),
        ('[recruiter]\nname = "prolific"', {}, "completion_code: this key is required"),
        (
            '[recruiter]\nname = "connect"\nredirect_url = "javascript:alert(1)"',
            {},
            "whole address",
        ),
    ],
)
def test_a_recruiter_that_cannot_work_is_refused(open_study, tables, keys, message):
    with pytest.raises(UserError, match=message):
        open_study(tables, **keys)


def test_exports_hold_neither_recruiter_ids_nor_links_nor_codes(client, open_study, tmp_path):
    open_study(PROLIFIC)
    client.defaults["REMOTE_ADDR"] = "203.0.113.9"
    for who in ("zed", "amy"):
        consent(client, f"/s/trial/?PROLIFIC_PID={who}&SESSION_ID=session-{who}")
    visits = [answer(visit) for visit in Visit.objects.all()]
    tables = command("export", "trial") + command("export", "trial", "--participants")
    secrets = [text for visit in visits for text in (visit.identity, visit.token, visit.code)]
    assert not any(secret in tables for secret in secrets)
    assert "203.0.113" not in command("dumpdata")
    command("payments", "trial", "--out", tmp_path / "pay.csv")
    assert (tmp_path / "pay.csv").read_text("utf-8-sig").splitlines() == [
        "PROLIFIC_PID,STUDY_ID,SESSION_ID,flags",
        "amy,,session-amy,speeding; no JavaScript",
        "zed,,session-zed,speeding; no JavaScript",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Internal Server Error: /s/trial/v/SECRET-1_x/",
        "Error handling request GET /s/trial/?PROLIFIC_PID=SECRET&STUDY_ID=SECRET",
    ],
)
def test_the_log_holds_neither_ids_nor_links(line):
    written = PrivateFormatter().format(logging.makeLogRecord({"msg": line}))
    assert "SECRET" not in written
    assert written.startswith(line[:20])


def test_opening_the_link_again_does_not_rewrite_a_payment(client, open_study):
    open_study(PROLIFIC)
    consent(client, "/s/trial/?PROLIFIC_PID=a&SESSION_ID=one")
    client.get("/s/trial/?PROLIFIC_PID=a&STUDY_ID=s")
    visit = answer(Visit.objects.get())
    client.get("/s/trial/?PROLIFIC_PID=a&SESSION_ID=two")
    visit.refresh_from_db()
    assert visit.referral == {"SESSION_ID": "one", "STUDY_ID": "s"}


def test_a_study_whose_participants_another_bars_cannot_be_deleted(open_study):
    join(study := open_study(PROLIFIC))
    command("copy_study", "trial", "second", "--bar")
    command("launch", "second")
    with pytest.raises(UserError, match="open or paused turns away"):
        delete_study(study, "trial")


@pytest.mark.skipif("DATABASE_URL" in os.environ, reason="it is about SQLite's files")
def test_an_erased_id_is_gone_from_the_disk(transactional_db, open_study):
    answer(join(open_study(PROLIFIC), "forget-me"))
    # In another process: closing the file in this one would drop its connection's locks.
    search = ["grep", "-qa", "forget-me", *home.folder().glob("*.sqlite3*")]
    assert subprocess.run(search).returncode == 0
    command("erase", "trial", "forget-me")
    assert subprocess.run(search).returncode == 1


@pytest.mark.parametrize(
    ("recruiter", "query", "leave", "wait"),
    [
        ("", "", (WORDS.close_page, []), (WORDS.try_later, [""])),
        (PROLIFIC, "PROLIFIC_PID=a", *[(RETURN, ["https://app.prolific.com/"])] * 2),
        (CONNECT, "participantId=a", *[(RETURN_ON_CONNECT, [])] * 2),
        (SONA, "id=4711", (CANCEL, []), (WORDS.try_later, [""])),
        (MTURK, f"workerId=W&assignmentId=A&{HIT}", *[(RETURN_ON_MTURK, [])] * 2),
    ],
    ids=["open", "prolific", "connect", "sona", "mturk"],
)
def test_whoever_cannot_take_part_is_told_what_to_do(
    client, open_study, recruiter, query, leave, wait
):
    open_study(recruiter)
    link = f"/s/trial/?{query}"
    declined = client.post(link, {"consent": "no"})
    assert next_step(declined) == ([WORDS.declined, leave[0]], leave[1])
    command("pause", "trial")
    assert next_step(client.get(link)) == ([WORDS.paused, wait[0]], wait[1])
    command("close", "trial")
    assert next_step(client.get(link)) == ([WORDS.closed, leave[0]], leave[1])


def test_a_full_study_is_worth_another_try(client, open_study):
    join(open_study(participants=1))
    assert next_step(client.get("/s/trial/")) == ([WORDS.full, WORDS.try_later], [""])


@pytest.mark.parametrize(
    ("recruiter", "query", "advice"),
    [
        ("", "", WORDS.keep_code),
        (PROLIFIC, "PROLIFIC_PID=a", "return to Prolific with the button below, or enter the code"),
        (CONNECT, "participantId=a", "return to CloudResearch Connect with the button below."),
        (CONNECT + '\ncompletion_code = "C"', "participantId=a", "or enter the code there"),
        (
            '[recruiter]\nname = "connect"\ncompletion_code = "C"',
            "participantId=a",
            "enter this code on CloudResearch Connect",
        ),
        (SONA, "id=4711", "or credit, you must return to SONA"),
        (MTURK, f"workerId=W&assignmentId=A&{HIT}", "return to Mechanical Turk with the button"),
    ],
)
def test_the_last_page_and_the_printout_say_what_gets_one_paid(
    client, open_study, recruiter, query, advice
):
    study = open_study(recruiter)
    link = consent(client, f"/s/trial/?{query}")
    answer(Visit.objects.get())
    assert advice in client.get(link).text
    assert advice in printed(study)


def test_someone_who_has_finished_is_told_so_and_submits_no_second_task(client, open_study):
    open_study(MTURK)
    first, second = (f"/s/trial/?workerId=W&assignmentId={a}&{HIT}" for a in ("A1", "A2"))
    consent(client, first)
    answer(Visit.objects.get())
    for response in (client.get(second), client.post(second, {"consent": "yes"})):
        assert next_step(response) == ([WORDS.taken_part, RETURN_ON_MTURK], [])
    # They may have closed the first one before they submitted it.
    again = client.get(first, follow=True)
    assert WORDS.taken_part in again.text
    assert hidden_fields(again)["assignmentId"] == "A1"


def test_an_empty_parameter_beside_the_id_is_no_broken_link(client, open_study):
    open_study(PROLIFIC)
    consent(client, "/s/trial/?PROLIFIC_PID=abc&STUDY_ID=s&SESSION_ID=")
    assert Visit.objects.values_list("identity", "referral").get() == ("abc", {"STUDY_ID": "s"})
