import io
import zipfile

import pytest

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.packing import draft_of, packed
from tests.support.helpers import answer, consent, exported, join
from tests.support.studies import launched
from tropelab.errors import UserError

ITEMS = """\
item,Context,group,rating,source
shark,He's a <b>Shark</b> among sharks.,g,high,
shark,The shark swam off.,g,low,fish
"""
CANDIDATES = "item,system,candidate,bleu,rating\nshark,x,cruel,0.5,a\nshark,y,wet,,b\n"


@pytest.fixture
def path(db, study_file, tmp_path):
    path = study_file(items_per_participant=1, preset="none")
    (tmp_path / "items.txt").write_text(ITEMS)
    (tmp_path / "words.csv").write_text(CANDIDATES)
    return path


def test_other_columns_reach_the_export_under_names_of_their_own(path):
    study = launched(path)
    for name in "ab":
        answer(join(study, name), value=7)
    columns = (
        "context",
        "item_rating",
        "source",
        "candidate",
        "bleu",
        "candidate_rating",
        "rating",
    )
    assert {tuple(row[column] for column in columns) for row in exported("trial")} == {
        (*item, *candidate, "7")
        for item in [
            ("He's a <b>Shark</b> among sharks.", "high", ""),
            ("The shark swam off.", "low", "fish"),
        ]
        for candidate in [("cruel", "0.5", "a"), ("wet", "", "b")]
    }


def test_an_item_is_marked_in_its_context_which_stays_text(client, path):
    launched(path)
    shown = ""
    for _ in "ab":
        shown += client.post(consent(client, "/s/trial/"), {"step": 0}, follow=True).text
    assert "&lt;b&gt;<mark>Shark</mark>&lt;/b&gt; among sharks." in shown
    assert "The <mark>shark</mark> swam off." in shown


def test_an_item_that_is_not_in_its_context_is_named(path, tmp_path):
    (tmp_path / "items.txt").write_text(ITEMS.replace("The shark", "It"))
    assert 'shown below it: "shark"' in " ".join(review_study(load_study(path)).warnings)


def test_the_downloaded_study_file_makes_the_same_study(path, tmp_path):
    before = draft_of(study := load_study(path))
    zipfile.ZipFile(io.BytesIO(packed(study))).extractall(tmp_path / "out")
    assert draft_of(load_study(tmp_path / "out" / "study.toml", slug="trial")) == before


def test_one_sheet_gives_contexts_but_not_two_for_an_item(path, tmp_path):
    path.write_text(path.read_text().replace("items.txt", "words.csv"))
    sheet = "item,system,candidate,context\nshark,x,cruel,A shark.\nshark,y,wet,{}\n"
    (tmp_path / "words.csv").write_text(sheet.format(""))
    assert load_study(path).items.get().context == "A shark."
    (tmp_path / "words.csv").write_text(sheet.format("No shark."))
    with pytest.raises(UserError, match=r'row 3, column context: row 2 gives "shark" another'):
        load_study(path)


@pytest.mark.parametrize("contexts", [("The shark swam off.", ""), ("One.", "Two.")])
def test_candidates_that_are_meant_for_one_of_several_contexts_are_refused(path, contexts):
    rows = (f"shark,x,word {n},{context}" for n, context in enumerate(contexts))
    path.with_name("words.csv").write_text("\n".join(["item,system,candidate,context", *rows]))
    with pytest.raises(UserError, match='row 2, column context: "shark" has several'):
        load_study(path)
