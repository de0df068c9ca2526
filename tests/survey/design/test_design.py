"""The parts of a study beyond items, and what a researcher may do once it runs."""

import hashlib
import re
from urllib.parse import urlsplit

import pytest

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.wording import LANGUAGES
from survey.models import Trial, Visit
from survey.taking.assignment import TurnedAway
from tests.support.helpers import (
    answer,
    command,
    consent,
    exported,
    hidden_fields,
    join,
    ratings_stored,
)
from tests.support.studies import EVERYTHING
from tropelab.errors import UserError


def people(column):
    return [row[column] for row in exported("trial", "--participants")]


def test_practice_is_explained_and_repeated_until_it_is_right(client, open_study):
    open_study(EVERYTHING)
    link = consent(client, "/s/trial/")
    assert "unfriendly" not in client.post(link, {"step": 0}, follow=True).text
    wrong = client.post(link, {"step": 1, "r1": 10}).text
    assert "<em>unfriendly</em>" in wrong
    assert "from 60 to 100" in wrong
    assert "fiery temper</h1>" in client.post(link, {"step": 1, "r1": 60}, follow=True).text


@pytest.mark.parametrize(("choice", "reason"), [("0", ""), ("1", "screened out by a question")])
def test_questions_and_the_comment_are_stored_and_may_screen_out(
    client, open_study, choice, reason
):
    open_study(EVERYTHING)
    link = consent(client, "/s/trial/")
    answer(Visit.objects.get(), pages=6)
    for bad in ({"q1": ""}, {"q1": "7"}, {"q1": "0", "q2": "x" * 5001}):
        response = client.post(link, {"step": 6, "q2": "kept"} | bad)
        assert (response.status_code, bad.get("q2", "kept") in response.text) == (400, True)
    done = client.post(link, {"step": 6, "q1": choice, "q2": "=好 😀\r\nbye"}, follow=True).text
    assert "<strong>models</strong>" in done
    (row,) = exported("trial", "--participants")
    assert (row["answer_native"], row["comment"]) == (["Yes", "No"][int(choice)], "'=好 😀\nbye")
    assert row["exclusion_reason"] == reason
    assert row["consent_sha256"] == hashlib.sha256(b"May we?").hexdigest()


def test_a_check_can_hide_among_the_items(open_study):
    check = '[[checks]]\nitem = "Move it to the left"\naccept = {here = [0, 5]}\namong_items = true'
    study = open_study(check, participants=30)
    plans = [[kind for kind, *_ in join(study, n).plan] for n in range(30)]
    assert {plan.index("check") for plan in plans} == {1, 2, 3, 4}


BEHAVIOURS = [
    ("", {"seconds": 20, "focus_losses": 2}),
    ("speeding", {"seconds": 2, "focus_losses": 0}),
    ("straight-lining", {"seconds": 20, "focus_losses": 0, "value": 100}),
    ("scripted input", {"seconds": 20, "focus_losses": 0, "scripted": True}),
    ("no JavaScript", {"seconds": 20}),
]


@pytest.mark.parametrize("strict", [False, True])
def test_flags_exclude_only_by_the_studys_rules_and_never_stop_payment(open_study, strict):
    rules = "[exclusions]\nspeeding = true\nstraight_lining = true\nscripted = true"
    study = open_study(rules if strict else "", participants=9)
    for flag, page in BEHAVIOURS:
        answer(join(study, flag), **page)
    flags = [flag for flag, _ in BEHAVIOURS]
    assert people("flags") == flags
    assert people("exclusion_reason") == ([*flags[:4], ""] if strict else [""] * 5)
    assert (people("focus_losses")[::4], people("seconds")[0]) == (["10", ""], "100.0")
    assert len(command("payments", "trial").split()) == 5


def test_items_with_a_shared_word_can_be_dropped(db, study_file):
    words = ["a b,x,same", "a b,y,same", "c d,x,one", "c d,y,two"]
    study = load_study(study_file(items=["a b", "c d"], candidates=words, drop_shared=True))
    assert [item.text for item in review_study(study).shown] == ["c d"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shipped_language_leaves_nothing_in_english(db, study_file, language):
    study = load_study(study_file(language=f"{language}-CH", checks=[]))
    assert review_study(study).warnings == []


def test_the_language_and_the_researchers_wording_reach_the_page(client, open_study):
    study = open_study("[wording]\nagree = 'موافق'", language="ar")
    text = client.get("/s/trial/").text
    assert ('<html lang="ar" dir="rtl">' in text, "موافق" in text) == (True, True)
    assert '"decline"' in review_study(study).warnings[0]


def test_a_paused_or_closed_study_admits_nobody_but_lets_people_finish(open_study):
    study = open_study()
    first, second = join(study, 1), join(study, 2)
    for act, reason, visit in (("pause", "paused", first), ("close", "closed", second)):
        command(act, "trial")
        with pytest.raises(TurnedAway, match=reason):
            join(study, 3)
        assert answer(visit).finished_at
    command("resume", "trial")
    assert join(study, 3).number == 3
    assert [event.departs for event in study.events.all()] == [False, True, True]


def test_enlarging_opens_places_and_is_recorded(open_study):
    study = open_study(participants=1)
    answer(join(study, 1))
    command("enlarge", "trial", 2)
    assert join(study, 2).number == 2
    assert study.events.get().text == "Enlarged from 1 to 2 participants"
    with pytest.raises(UserError, match="can only grow"):
        command("enlarge", "trial", 1)


def test_excluding_and_restoring_move_the_place_and_record_the_reason(open_study):
    study = open_study(participants=1)
    answer(join(study, 1))
    command("exclude", "trial", "p0001", "--reason", "Wrote that they guessed")
    assert people("exclusion_reason") == ["by the researcher"]
    command("exclude", "trial", "p0001", "--reason", "A joke", "--restore")
    study.refresh_from_db()
    assert (people("exclusion_reason"), study.usable) == ([""], 1)
    assert study.events.first().text == "Excluded p0001: Wrote that they guessed"


def test_erasing_removes_all_of_one_participant_and_nobody_else(open_study):
    study = open_study(participants=2)
    gone, kept = answer(join(study, "gone-id"), value=13), answer(join(study, "kept-id"))
    command("exclude", "trial", "p0001", "--reason", "Said her name")
    study.reports.create(archive=b"holds their ratings")
    command("erase", "trial", gone.code.lower())
    assert set(Trial.objects.values_list("visit", flat=True)) == {kept.id}
    assert ratings_stored().count() == 12
    assert not study.reports.exists()
    assert not re.search("gone-id|Said her name", command("dumpdata"))
    assert join(study, "next").number == 3


def test_a_draft_can_be_previewed_from_end_to_end_and_nothing_is_stored(db, client, study_file):
    load_study(study_file(EVERYTHING))
    path = urlsplit(command("preview", "trial").strip()).path
    assert client.get(path[:-2] + "/").status_code == 404
    link = path + client.post(path, {"consent": "yes"})["Location"]
    page = client.get(link)
    for _ in range(7):
        assert "Preview: nothing" in page.text
        page = client.post(link, hidden_fields(page) | {f"r{k}": 70 for k in range(5)} | {"q1": 0})
    assert "PREVIEW" in page.text
    assert not Visit.objects.exists()


def test_the_printed_study_holds_everything_a_participant_may_see(db, study_file, tmp_path):
    load_study(study_file(EVERYTHING))
    command("print_study", "trial")
    text = (tmp_path / "trial.html").read_text()
    parts = [
        "May we?",
        "icy stare",
        "intense: accepted rating 51 to 100",
        "first language",
        "models",
    ]
    assert all(part in text for part in [*parts, "Any comments?", "phrase 5", "word 5.1.2"])
