import pytest

from modelruns.studyfiles import load_study
from survey.design.drafts import save_draft
from survey.design.extras import Check
from survey.design.launch import launch, review_study
from survey.design.packing import draft_of
from survey.models import Study
from survey.presets import metaphor
from tests.support.helpers import command, exported
from tropelab.errors import UserError

pytestmark = pytest.mark.django_db


def test_a_study_gets_the_fiery_temper_check_unless_it_says_otherwise(study_file):
    assert load_study(study_file()).design.checks == [Check(**metaphor.CHECK)]
    assert load_study(study_file(checks=[])).design.checks == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"particpants": 3}, "particpants: this key is unknown"),
        ({"participants": 0}, "participants"),
        ({"slug": "my study"}, "slug: use only letters"),
        ({"title": " "}, "title"),
        ({"title": "a\0b"}, "NUL"),
        ({"reference": "gamma"}, '"gamma" is not one of the systems'),
        ({"items": ["a b", "c d", "A  B"]}, 'row 3, column item: "A  B" repeats row 1'),
        ({"candidates": ["phrase 9,alpha,x"]}, 'row 2, column item: "phrase 9" is not among'),
        ({"candidates": ["phrase 1,alpha,x", "phrase 1,alpha,x"]}, "in row 2 too"),
        ({"systems": ()}, "nothing to rate"),
        ({"tables": "[systems.x]\nmodel = 'l9'"}, r"\[systems.x\]: model: there is no model"),
        ({"tables": "[systems.x]\nmodel = 'l1'\nvectors = 'v.txt'"}, "there is no file"),
        ({"tables": "[systems.Alpha]\nmodel = 'l1'"}, "same name"),
        ({"tables": "[[checks]]\nitem = 'x'\naccept = {a = [60, 40]}"}, "checks.1.accept.a"),
        ({"tables": "[wording"}, "not valid TOML"),
    ],
)
def test_a_bad_study_is_explained_and_nothing_is_stored(study_file, keys, message):
    with pytest.raises(UserError, match=message):
        load_study(study_file(**keys))
    assert not Study.objects.exists()


def test_the_best_ranks_are_kept_whatever_the_order_of_the_rows(study_file, tmp_path):
    path = study_file(items=["a b"])
    rows = "Rank;Item;System;Candidate\n3;a b;x;third\n1;A B;x;null\n2;a b;X;NA\n"
    (tmp_path / "words.csv").write_text(rows)
    load_study(path)
    rows = exported("trial", "--candidates")
    assert [(r["system"], r["rank"], r["candidate"]) for r in rows] == [
        ("x", "1", "null"),
        ("x", "2", "NA"),
    ]


def test_tables_may_have_other_headings_and_another_encoding(study_file, tmp_path):
    columns = 'columns = { item = "mr", system = "team", candidate = "ref" }'
    path = study_file(columns, items=["a b"], encoding="windows-1251")
    (tmp_path / "words.csv").write_text("mr,team,ref,bleu\na b,x,злой,1\n", "cp1251")
    load_study(path)
    assert [row["candidate"] for row in exported("trial", "--candidates")] == ["злой"]
    assert exported("trial", "--candidates")[0]["bleu"] == "1"
    with pytest.raises(UserError, match=r"words\.csv, row 2: this is not utf-8 text"):
        command("load_study", path, "--encoding", "utf-8")


def test_an_item_with_an_empty_output_is_left_out_and_named(study_file, caplog):
    rows = ["a b,x,one", "a b,y,", "c d,x,two", "c d,y,", "c d,y,three"]
    study = load_study(study_file(items=["a b", "c d"], candidates=rows, items_per_participant=1))
    assert 'output is empty: "a b"' in caplog.text
    assert "Left out 1 empty candidate" in caplog.text
    save_draft(draft_of(study))  # As any edit in the dashboard does.
    left_out = launch(study).left_out
    assert {item.text: why for item, why in left_out.items()} == {"a b": "y: its output is empty"}


def test_loading_again_updates_the_draft(study_file):
    load_study(study_file(items=["a b", "c d"]))
    study = load_study(study_file(items=["e f", "a b"], title="New"))
    assert (study.title, [item.text for item in study.items.all()]) == ("New", ["e f", "a b"])
    assert len(exported("trial", "--candidates")) == 8


def test_a_launched_design_cannot_be_edited(open_study, study_file):
    study = open_study()
    with pytest.raises(UserError, match="frozen"):
        load_study(study_file(items=3, title="New"))
    study.refresh_from_db()
    assert (study.title, study.items.count()) == ("A trial", 6)


def test_launch_needs_enough_items(study_file):
    with pytest.raises(UserError, match="only 2 items"):
        launch(load_study(study_file(items=2)))


def test_launch_names_an_offensive_candidate(study_file, capsys):
    load_study(study_file(items=1, items_per_participant=1, candidates=["phrase 0,a,Retarded"]))
    command("launch", "trial", "--check")
    assert 'may offend: "retarded"' in capsys.readouterr().err
    assert Study.objects.get().is_draft


def test_launch_refuses_a_check_that_the_instructions_do_not_explain(study_file):
    study = load_study(study_file("[wording]\ninstructions = 'Rate the summaries.'"))
    assert "do not explain" in review_study(study).obstacles[0]
