from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models.functions import Now

from modelruns.studyfiles import load_study
from survey.design.launch import launch
from survey.models import Study
from tests.support.helpers import answer, command, join
from tropelab.errors import UserError

WRITERS = [
    *(["export"], ["export", "--candidates"], ["export", "--participants"]),
    *(["payments"], ["print_study"], ["preregister"]),
]


def assert_kept(path, *arguments):
    before = Path(path).read_bytes()
    with pytest.raises(UserError, match="is not replaced"):
        command(*arguments, "--out", path)
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_a_command_replaces_only_its_own_unedited_file(open_study, writer):
    study = open_study()
    open_study(slug="other")
    Path("out.csv").touch()
    for name in "ab":
        answer(join(study, name))
        command(*writer, "trial", "--out", "out.csv")
    command(*writer, "trial", "--out", "new.csv")
    assert Path("out.csv").read_bytes() == Path("new.csv").read_bytes()

    for path in ("words.csv", "items.txt", "study.toml"):
        assert_kept(path, *writer, "trial")
    assert_kept("out.csv", *writer, "other")
    with Path("out.csv").open("a") as file:
        file.write("my own row\n")
    assert_kept("out.csv", *writer, "trial")


def test_a_later_study_of_the_same_slug_is_another_study(db, study_file):
    for _ in range(2):
        load_study(study_file())
        command("simulate", "trial")
        command("export", "trial-simulated", "--out", "ratings.csv")
    Study.objects.filter(slug="trial").update(created_at=Now() + timedelta(days=1))
    assert_kept("ratings.csv", "export", "trial-simulated")


def test_real_ratings_replace_simulated_ones_and_never_the_reverse(db, study_file):
    study = load_study(study_file())
    command("simulate", "trial")
    command("export", "trial", "--out", "ratings.xlsx")
    launch(study)
    study.refresh_from_db()
    answer(join(study, "a"))
    command("export", "trial", "--out", "ratings.xlsx")
    assert_kept("ratings.xlsx", "export", "trial-simulated")
    assert_kept("ratings.xlsx", "export", "trial", "--participants")
