"""The files that docs/architecture.md adds are all that a kind, an outcome and a system take."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from survey.responses import kinds
from tests.support.helpers import ROOT, command, command_json, consent, exported
from tests.support.studies import criteria, launched, outputs
from tropelab import api
from tropelab.systems.options import systems


@pytest.fixture(autouse=True)
def _added(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "architecture.md").read_text()
    for path, text in re.findall(r"^```python add=(\S+)\n(.*?)^```", page, re.M | re.S):
        (file := tmp_path / path).parent.mkdir(parents=True)
        file.write_text(text)
        package = import_module(".".join(Path(path).parts[:-1]))
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(file.parent)])
    kinds.cache_clear(), systems.cache_clear()
    yield
    kinds.cache_clear(), systems.cache_clear()


def test_a_new_kind_is_answered_exported_simulated_and_analysed_by_a_new_outcome(
    client, db, study_file
):
    launched(study_file(criteria("yes_no", yes_no='yes = "Sure"'), **outputs(6, 2)))
    page = client.post(link := consent(client, "/s/trial/"), {"step": 0}, follow=True)
    assert "Sure" in page.text
    client.post(link, {"step": 1, "r1": 1, "r2": 2})
    assert [row["rating"] for row in exported("trial")] == ["1", "0"]
    command("simulate", "trial", "--participants", 20, "--effect", 60)
    assert "shares of yes higher" in " ".join(command("analyze", "trial-simulated").split())
    report = Path("reports", "trial-simulated")
    assert "Student's t-test" in (report / "methods.txt").read_text()
    assert "df.residual" in (report / "reproduce.R").read_text()


@pytest.mark.django_db(transaction=True)
def test_a_new_system_runs_in_commands_studies_python_and_the_dashboard(
    client, admin_user, study_file, tmp_path
):
    (result,) = command_json("interpret", "one two three", "--model", "lead", "--words", 2)[
        "results"
    ]
    assert result["candidates"][0]["word"] == "one two"
    command("load_study", study_file('[systems.own]\nmodel = "lead"\nwords = 1', systems=()))
    command("generate", "trial")
    assert {row["candidate"] for row in exported("trial", "--candidates")} == {"phrase"}
    (tmp_path / "pairs.csv").write_text("item,candidate\na b,a\na b,b")
    assert api.score("lead", "pairs.csv").table["score"].tolist() == [1, 0]
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "lead: an item" in client.get("/new/").text
