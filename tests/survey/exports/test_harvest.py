import csv
import io
from pathlib import Path

import pytest

from modelruns.studyfiles import load_study
from survey.exports.harvest import harvest, plant
from survey.models import Study
from survey.monitoring.control import decide
from tests.support.helpers import answer, command, exported, join
from tests.support.studies import criteria, launched
from tropelab.errors import UserError

SAID = ["cold", "hostile", "Hostile.", " “hostile” ", "Cold!", "blue", "spam", "spam", "spam"]


@pytest.fixture
def study(client, open_study):
    keys = {"items_per_participant": 1, "participants": 9, "preset": "none"}
    study = open_study(criteria("text"), items=["icy stare"], systems=(), **keys)
    for number, text in enumerate(SAID, 1):
        visit = answer(join(study, number), pages=1)
        client.post(f"/s/trial/v/{visit.token}/", {"step": 1, "r1": text})
        if text == "spam":
            decide(study, number, True, "Spam")
    return study


def test_the_most_frequent_answers_of_those_not_excluded_become_candidates(study):
    rows = list(csv.reader(io.StringIO(command("harvest", "trial"))))
    assert rows[1:] == [
        ["icy stare", "people", "1", "hostile", "3"],
        ["icy stare", "people", "2", "cold", "2"],
    ]


def test_they_join_a_drafts_other_systems_or_make_a_new_draft(study, study_file):
    load_study(study_file(items=["Icy stare"], items_per_participant=1, slug="next"))
    for slug, systems in (("next", {"alpha", "beta", "people"}), ("new", {"people"})):
        command("harvest", "trial", "--into", slug)
        assert {row["system"] for row in exported(slug, "--candidates")} == systems
        assert "is ready" in command("launch", slug, "--check")
    with pytest.raises(UserError, match="frozen"):
        command("harvest", "trial", "--into", "trial")


def test_simulated_answers_are_never_passed_off_as_peoples(study):
    command("simulate", "trial")
    with pytest.raises(UserError, match="is simulated"):
        command("harvest", "trial-simulated")


def test_the_dashboard_has_a_button_for_it(study, client, admin_user):
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "Make the draft" in client.get("/studies/trial/results/").text
    client.post("/studies/trial/results/harvest/", {"criterion": "text", "top": 1})
    draft = Study.objects.get(status="draft")
    assert [row["candidate"] for row in exported(draft.slug, "--candidates")] == ["hostile"]


def test_a_candidate_is_always_something_that_was_typed(client, open_study):
    said = [".5 litres", "5 litres", 'He said "no".', ":)", ":(", "..."]
    keys = {"items_per_participant": 1, "participants": 6, "preset": "none"}
    study = open_study(criteria("text"), items=["it"], systems=(), **keys)
    for number, text in enumerate(said):
        client.post(
            f"/s/trial/v/{answer(join(study, number), pages=1).token}/", {"step": 1, "r1": text}
        )
    rows = csv.DictReader(io.StringIO(command("harvest", "trial", "--top", 9)))
    assert [row["candidate"] for row in rows] == said


def test_answers_from_two_contexts_are_never_mixed(db):
    command("example", "readings")
    study = launched(Path("readings/study.toml"))
    for number in range(4):
        answer(join(study, number))
    with pytest.raises(UserError, match=r"several contexts.*choose one of the conditions"):
        command("harvest", "readings")
    command("harvest", "readings", "--condition", "figurative", "--into", "next")
    assert {row["condition"] for row in exported("next", "--candidates")} == {"figurative"}
    _, notes = plant(study, "next", harvest(study, condition="literal", system="others"))
    assert "a context that they were not given for" in " ".join(notes)


def test_loading_a_file_names_the_system_that_it_removes(study, study_file, caplog):
    load_study(path := study_file(items=["icy stare"], items_per_participant=1, slug="next"))
    command("harvest", "trial", "--into", "next")
    load_study(path)
    assert 'Removed these systems, which the file does not have: "people".' in caplog.messages
