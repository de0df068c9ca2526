import shutil

import pytest

from survey.models import Candidate, System
from tests.support.helpers import command, command_json, exported
from tropelab.errors import UserError
from tropelab.systems.catalog.l1 import L1Options

pytestmark = pytest.mark.django_db(transaction=True)


def ids(system):
    return set(Candidate.objects.filter(system__name=system).values_list("id", flat=True))


def generate(path):
    command("load_study", path)
    command("generate", "trial")


def test_generate_stores_what_interpret_gives(model_study, toy):
    generate(model_study(["a1 n1", "a2 n2"]))
    files = ["--vectors", toy["vectors"], "--lexicon", toy["lexicon"]]
    results = command_json("interpret", "a1 n1", "a2 n2", "--model", "l1", "--top", 2, *files)
    expected = [(r["item"], c["word"]) for r in results["results"] for c in r["candidates"]]
    rows = exported("trial", "--candidates")
    assert [(r["item"], r["candidate"]) for r in rows if r["system"] == "pragmatic"] == expected


def test_an_item_without_a_vector_is_named_and_left_out(model_study, capsys):
    generate(model_study(["a1 n1", "a1 ghost", "a2 n2"], items_per_participant=2))
    assert 'no vector for "ghost"' in capsys.readouterr().err
    assert "2 items" in command("launch", "trial")
    assert 'Left out "a1 ghost"' in capsys.readouterr().err


def test_generating_again_redoes_only_what_changed(model_study):
    generate(model_study(3))
    pragmatic, cosine = ids("pragmatic"), ids("cosine")
    generate(model_study(4))
    assert pragmatic < ids("pragmatic")
    pragmatic, cosine = ids("pragmatic"), ids("cosine")
    generate(model_study(4, "sigma1 = 1.0"))
    assert ids("cosine") == cosine
    assert len(ids("pragmatic") - pragmatic) == 8


def test_a_changed_vector_file_redoes_its_systems(study_file, toy, tmp_path):
    shutil.copy(toy["vectors"], tmp_path / "own.txt")
    table = f'[systems.own]\nmodel = "baseline"\nvectors = "own.txt"\nlexicon = "{toy["lexicon"]}"'
    generate(study_file(table, ["a1 n1"], systems=()))
    with (tmp_path / "own.txt").open("a") as file:
        file.write("\nextra" + " 1" * 20)
    before = ids("own")
    command("generate", "trial")
    assert len(ids("own") - before) == 2


def test_a_launched_study_is_never_generated_again(model_study):
    generate(model_study())
    command("launch", "trial")
    before = ids("pragmatic")
    with pytest.raises(UserError, match="frozen"):
        command("generate", "trial", "--afresh")
    assert ids("pragmatic") == before


def test_launch_waits_for_the_models(model_study):
    command("load_study", model_study())
    with pytest.raises(UserError, match="pragmatic has not been run"):
        command("launch", "trial")


def test_a_bad_vector_file_fails_the_run_with_its_cause(study_file, tmp_path):
    (tmp_path / "bad.txt").write_text("a 1 2\nb 1 x\n")
    with pytest.raises(UserError, match=r"own: bad\.txt, line 2"):
        generate(study_file('[systems.own]\nmodel = "l1"\nvectors = "bad.txt"', systems=()))


def test_generating_a_copy_keeps_its_candidates(model_study):
    generate(model_study())
    command("copy_study", "trial", "second")
    before = ids("pragmatic")
    command("generate", "second")
    assert ids("pragmatic") == before


def test_a_raised_version_redoes_its_own_system_once(model_study, monkeypatch):
    generate(model_study(3))
    pragmatic, cosine = ids("pragmatic"), ids("cosine")
    command("generate", "trial")
    assert (ids("pragmatic"), ids("cosine")) == (pragmatic, cosine)
    monkeypatch.setattr(L1Options, "version", L1Options.version + 1)
    command("generate", "trial")
    redone = ids("pragmatic")
    assert (len(redone - pragmatic), len(redone), ids("cosine")) == (6, 6, cosine)
    assert System.objects.get(name="pragmatic").provenance["version"] == L1Options.version
    command("generate", "trial")
    assert ids("pragmatic") == redone


def test_another_systems_option_is_named_but_not_stored_and_redoes_nothing(model_study, caplog):
    generate(model_study(3))
    before = ids("pragmatic")
    generate(model_study(3, "rationality = 5"))
    assert 'Not options of l1, and so not used: "rationality"' in caplog.text
    system = System.objects.get(name="pragmatic")
    assert "rationality" not in system.options | system.provenance
    assert ids("pragmatic") == before


def test_an_option_that_no_system_has_is_refused(model_study):
    with pytest.raises(UserError, match="sigma3"):
        command("load_study", model_study(3, "sigma3 = 1"))
    assert not System.objects.exists()
