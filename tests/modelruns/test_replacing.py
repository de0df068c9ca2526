"""Earlier candidates stay until their replacement is whole, and are never launched amiss."""

import shutil
from pathlib import Path

import pytest
from django.urls import reverse

from modelruns.models import Replacement
from modelruns.runs import cancel_runs, start_runs
from modelruns.tasks import run_chunk
from survey.models import Study
from tests.support.helpers import command, exported
from tropelab.errors import UserError
from tropelab.systems.metaphor.options import VectorOptions
from tropelab.systems.metaphor.ranker import Ranker

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def toy(toy, tmp_path):
    """Copies, which a test may change."""
    return {key: shutil.copy(path, tmp_path) for key, path in toy.items()}


@pytest.fixture
def before(model_study):
    command("load_study", model_study())
    command("generate", "trial")
    return words()


def words(slug="trial"):
    rows = exported(slug, "--candidates")
    return sorted((r["system"], r["item"], r["rank"], r["candidate"]) for r in rows)


def from_scratch(model_study, *arguments, **keys):
    command("load_study", model_study(*arguments, **keys, slug="other"))
    command("generate", "other")
    return words("other")


def reverse_the_nouns(toy):
    lines = [line.split(" ", 1) for line in Path(toy["vectors"]).read_text().splitlines()]
    names = [word for word, _ in lines[:150] + lines[:149:-1]]
    rows = (f"{name} {numbers}" for name, (_, numbers) in zip(names, lines, strict=True))
    Path(toy["vectors"]).write_text("\n".join(rows))


@pytest.mark.parametrize("cause", ["file", "code", "afresh"])
def test_a_run_that_fails_midway_leaves_the_earlier_candidates(
    before, model_study, toy, monkeypatch, cause
):
    if cause == "file":
        reverse_the_nouns(toy)
    elif cause == "code":
        monkeypatch.setattr(VectorOptions, "version", 9)
    interpret, flags = Ranker.propose, ["--afresh"] if cause == "afresh" else []

    def failing(model, rows, top):
        if rows[0].text == "a0 n4":
            raise UserError("no memory")
        return interpret(model, rows, top)

    with monkeypatch.context() as patch:
        patch.setattr(Ranker, "propose", failing)
        with pytest.raises(UserError, match=r'no memory; the earlier .* "cosine" are still stored'):
            command("generate", "trial", "--chunk-size", 2, *flags)
    assert (words(), Replacement.objects.count()) == (before, 8)
    assert "is ready" in command("launch", "trial", "--check")

    assert [chunk.size for chunk in start_runs(Study.objects.get())] == [2, 2]
    command("generate", "trial")
    assert words() == from_scratch(model_study)
    assert (words() != before, Replacement.objects.count()) == (cause == "file", 0)


def test_putting_a_broken_file_right_again_needs_no_run(before, toy):
    whole = Path(toy["vectors"]).read_text()
    Path(toy["vectors"]).write_text("a 1 2\nb 1")
    with pytest.raises(UserError, match="line 2"):
        command("generate", "trial")
    Path(toy["vectors"]).write_text(whole)
    assert (start_runs(Study.objects.get()), words()) == ([], before)


@pytest.mark.parametrize("change", [{"options": "sigma1 = 5.0"}, {"candidates_per_system": 3}])
def test_candidates_of_earlier_settings_stay_but_cannot_be_launched(before, model_study, change):
    assert "Next: tropelab generate" in command("load_study", model_study(**change))
    command("copy_study", "trial", "copy")
    expected = from_scratch(model_study, **change)
    for slug in ("trial", "copy"):
        assert words(slug) == before
        with pytest.raises(UserError, match="pragmatic were made with earlier settings"):
            command("launch", slug)
        command("generate", slug)
        assert words(slug) == expected != before
        assert "is open" in command("launch", slug)


def test_settings_that_are_changed_back_need_no_run(before, model_study):
    command("load_study", model_study(options="sigma1 = 5.0"))
    run_chunk(start_runs(Study.objects.get(), chunk_size=2)[0].id)
    command("load_study", model_study(options="sigma1 = 4.0", candidates_per_system=1))
    assert "Next: tropelab launch" in command("load_study", model_study())
    assert "is open" in command("launch", "trial")
    assert words() == before


def test_systems_from_two_versions_of_one_file_cannot_be_launched(before, toy):
    reverse_the_nouns(toy)
    run_chunk(start_runs(Study.objects.get())[0].id)
    cancel_runs(Study.objects.get())
    with pytest.raises(UserError, match=r"different versions of toy\.txt; generate"):
        command("launch", "trial")
    command("generate", "trial")
    assert "is open" in command("launch", "trial")


def test_a_replacement_is_whole_once_the_items_it_lacks_are_removed(before, model_study):
    command("load_study", model_study(options="sigma1 = 5.0"))
    run_chunk(start_runs(Study.objects.get(), chunk_size=4)[0].id)
    cancel_runs(Study.objects.get())
    command("load_study", model_study(4, "sigma1 = 5.0"))
    assert start_runs(Study.objects.get()) == []
    assert words() == from_scratch(model_study, 4, "sigma1 = 5.0")


def test_a_launch_during_a_run_keeps_the_whole_earlier_set(before, toy):
    reverse_the_nouns(toy)
    first, *others = start_runs(Study.objects.get(), chunk_size=3)
    run_chunk(first.id)
    command("launch", "trial")
    for chunk in others:
        run_chunk(chunk.id)
    assert words() == before


def test_the_dashboard_says_what_it_shows(model_study, toy, admin_user, client):
    with Path(toy["vectors"]).open("ab") as file:
        file.write(b"\ncaf\xc3" + b" 1" * 20)
    command("load_study", model_study())
    command("generate", "trial")
    command("load_study", model_study(options="sigma1 = 5.0"))
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    text = client.get(reverse("candidates", args=["trial"])).text
    assert "shown for pragmatic is from an earlier run" in text
    assert text.count("not UTF-8 text: 1 of 201.") == 1
