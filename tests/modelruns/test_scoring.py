from pathlib import Path

import pandas as pd
import pytest

from modelruns.models import ScoreChunk
from modelruns.runs import wait_for
from modelruns.studyfiles import load_study
from survey.design.launch import launch, review_study
from survey.models import Answer, Score
from tests.support.helpers import command, command_json, exported, flags
from tests.support.hosting import completion, failure
from tests.support.studies import criteria, outputs
from tropelab.errors import UserError

pytestmark = pytest.mark.django_db(transaction=True)
JUDGE = ["--model", "judge", "--hosted", "big"]


@pytest.fixture
def judge(stand_in, monkeypatch):
    """It likes system 1, and later items."""
    monkeypatch.setattr("modelruns.memory._models", {})

    def answer(prompt):
        item, system = map(int, prompt.rpartition(" ")[2].split("."))
        share = 0.1 + 0.5 * system + 0.02 * item**system
        return completion("1", "length", {"1": 1 - share, "5": share})

    stand_in.answer = answer
    return stand_in


def column(name, slug="trial"):
    return [row.get(name) for row in exported(slug, "--candidates")]


def test_a_judge_reads_the_criterion_and_its_scores_serve_as_a_metric(judge, study_file):
    tables = criteria("scale", "pair", scale='points = 5\nlow = "Poor"\nhelp = "Mind the style."')
    load_study(study_file(tables, **outputs(8, 2), participants=16))
    command("simulate", "trial", "--effect", 30)
    results = command_json("score", "trial", *JUDGE)["results"]
    assert [row["score"] for row in results[:2]] == pytest.approx([1.48, 3.4])
    assert all(part in judge.prompts[0] for part in ("Your scale?\nMind the style.", "1 = Poor"))
    assert list(map(float, column("judge_scale"))) == [row["score"] for row in results]
    assert not Answer.objects.filter(trial__visit__study__slug="trial").exists()
    report = command("analyze", "trial-simulated", "--metric", "judge_scale", "--out", "out")
    assert "judge_scale" in report
    assert "answers by big-2027&#39;: 16" in Path("out/report.html").read_text()
    assert "A score by the model judge" in Path("out/codebook.csv").read_text()
    assert "first_judge_scale" in exported("trial-simulated", "--choices")[0]
    command("copy_study", "trial", "again")
    assert column("judge_scale", "again") == column("judge_scale")


def test_scores_outlast_a_new_upload_and_never_an_edit(judge, study_file):
    keys = outputs(3, 2)
    load_study(study_file(criteria("scale"), **keys))
    command("score", "trial", *JUDGE)
    before = column("judge")
    keys["candidates"][0] = "phrase 0,s0,other 5.1"
    load_study(study_file(criteria("scale"), **keys))
    assert column("judge") == ["", *before[1:]]
    command("score", "trial", *JUDGE)
    assert (len(judge.requests), all(column("judge"))) == (7, True)


def test_a_score_depends_on_just_the_cells_that_its_model_reads(judge, study_file):
    def load(genre, notes):
        path = study_file(criteria("scale"), **outputs(2, 2))
        rows = f"item,Genre,notes\nphrase 0,{genre},{notes}\nphrase 1,news,{notes}"
        Path("items.csv").write_text(rows)
        path.write_text(path.read_text().replace("items.txt", "items.csv"))
        load_study(path)

    load("news", "")
    command("score", "trial", *JUDGE)
    prompt = "{rubric} {genre} {candidate}"
    command("score", "trial", *JUDGE, "--name", "by_genre", "--prompt", prompt)
    plain, by_genre = column("judge"), column("by_genre")
    assert all(plain + by_genre)
    load("poem", "checked")
    assert (column("judge"), column("by_genre")) == (plain, ["", "", *by_genre[2:]])


@pytest.mark.parametrize("name", ["judge_fit", "mine", "not_clear"])
def test_a_judges_column_goes_when_its_criterion_gets_anothers_question(judge, study_file, name):
    def load(fit, clear):
        table = '[[criteria]]\nname = "{}"\nresponse = "scale"\npoints = 5\ntext = "{}"\n'
        tables = table.format("fit", fit) + table.format("clear", clear)
        load_study(study_file(tables, **outputs(2, 2)))

    load("Apt?", "Plain?")
    command("score", "trial", *JUDGE, "--criterion", "fit", "--name", name)
    assert all(column(name))
    load("Plain?", "Apt?")
    assert not any(column(name))
    command("score", "trial", *JUDGE, "--criterion", "fit", "--name", name)
    assert (all(column(name)), "Plain?" in judge.prompts[-1]) == (True, True)


def test_a_column_is_replaced_only_on_request_and_never_once_it_is_planned(judge, study_file):
    study = load_study(
        study_file(criteria("scale") + '[analysis]\nmetric = "judge"', **outputs(3, 2))
    )
    command("score", "trial", *JUDGE)
    with pytest.raises(UserError, match="--afresh"):
        command("score", "trial", *JUDGE, "--guidance", "Be strict.")
    with pytest.raises(UserError, match="have a column"):
        command("score", "trial", *JUDGE, "--name", "Rating")
    command("score", "trial", *JUDGE, "--guidance", "Be strict.", "--afresh")
    launch(study)
    with pytest.raises(UserError, match="launch froze"):
        command("score", "trial", *JUDGE, "--afresh")
    command("score", "trial", *JUDGE, "--name", "mild")
    assert column("mild") == column("judge")


def test_scores_stay_if_their_replacement_fails_and_go_with_a_reworded_question(judge, study_file):
    tables = criteria("scale") + '[analysis]\nmetric = "judge"'
    load_study(study_file(tables, **outputs(3, 2)))
    command("score", "trial", *JUDGE)
    before = column("judge")
    with pytest.raises(UserError, match="proposes candidates"):
        command("score", "trial", "--model", "chat", "--hosted", "x", "--name", "judge", "--afresh")
    assert column("judge") == before
    study = load_study(study_file(tables.replace("Your", "My"), **outputs(3, 2)))
    assert not any(column("judge"))
    assert "that judge was judged by" in " ".join(review_study(study).warnings)
    with pytest.raises(UserError, match="no column"):
        launch(study)
    command("score", "trial", *JUDGE)
    assert (column("judge"), "My scale?" in judge.prompts[-1]) == (before, True)


def test_a_column_stays_whole_until_its_replacement_is(judge, study_file):
    load_study(study_file(criteria("scale"), **outputs(20, 2)))
    command("score", "trial", *JUDGE)
    before, anew = column("judge"), ["score", "trial", *JUDGE, "--guidance", "Hm.", "--afresh"]
    other = completion("3", "length", {"3": 1})
    judge.answer = lambda prompt: failure(404) if "phrase 9" in prompt else other
    with pytest.raises(UserError, match="no such model"):
        command(*anew)
    assert column("judge") == before
    judge.answer = lambda prompt: other
    command(*anew)
    assert column("judge") == ["3.0"] * 40


def test_launch_counts_the_candidates_that_a_planned_metric_lacks(judge, study_file):
    tables, keys = criteria("scale") + '[analysis]\nmetric = "judge"', outputs(3, 2)
    study = load_study(study_file(tables, **keys))
    command("score", "trial", *JUDGE)
    assert "is empty" not in " ".join(review_study(study).warnings)
    keys["candidates"][0] = "phrase 0,s0,other 5.1"
    study = load_study(study_file(tables, **keys))
    assert '"judge" is empty for 1 candidate' in " ".join(review_study(study).warnings)


def test_a_scored_column_keeps_its_name_when_an_upload_has_it_too(judge, study_file, capsys):
    path = study_file(criteria("scale"), **outputs(3, 2))
    load_study(path)
    command("score", "trial", *JUDGE)
    before, (header, *rows) = column("judge"), Path("words.csv").read_text().splitlines()
    Path("words.csv").write_text("\n".join([f"{header},Judge", *(f"{row},7" for row in rows)]))
    assert "uploaded_Judge" in " ".join(review_study(load_study(path)).warnings)
    assert (column("judge"), column("uploaded_Judge")) == (before, ["7"] * 6)
    command("score", "trial", *JUDGE, "--name", "JUDGE")
    assert "JUDGE" not in capsys.readouterr().err


def test_a_question_that_is_reworded_while_it_is_judged_is_named(judge, study_file, monkeypatch):
    def wait_and_reword(*arguments):
        wait_for(*arguments)
        load_study(study_file(criteria("scale").replace("Your", "My"), **outputs(3, 2)))

    load_study(study_file(criteria("scale"), **outputs(3, 2)))
    monkeypatch.setattr("modelruns.scoring.wait_for", wait_and_reword)
    with pytest.raises(UserError, match="reworded while it was judged"):
        command("score", "trial", *JUDGE)


def test_a_files_other_columns_stand_beside_its_scores(judge, tmp_path):
    (tmp_path / "in.csv").write_text("item,candidate,context,score\nx,text 0.1,An x.,7")
    arguments = ["score", "--candidates", "in.csv", *JUDGE, "--question", "Good?", "--out"]
    command(*arguments, "out.csv")
    header, row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert (header.split(",")[5:], row.split(",")[5:]) == (
        ["other score", "context"],
        ["7", "An x."],
    )
    command(*arguments, "again.csv", "--candidates", "out.csv")
    assert "other score,other other score" in (tmp_path / "again.csv").read_text()
    with pytest.raises(UserError, match="is not replaced"):
        command(*arguments, "in.csv")


def test_scores_replace_earlier_scores_and_never_a_studys_own_files(judge, study_file):
    load_study(study_file(criteria("scale"), **outputs(3, 2)))
    for name in ("scores.csv", "scores.xlsx") * 2:
        command("score", "trial", *JUDGE, "--out", name)
    for path in map(Path, ("words.csv", "items.txt", "study.toml")):
        before = path.read_bytes()
        with pytest.raises(UserError, match="is not replaced"):
            command("score", "trial", *JUDGE, "--out", path)
        assert path.read_bytes() == before


def test_scores_never_replace_the_table_that_is_read(judge, monkeypatch):
    Path("words.csv").write_text("item,candidate\nphrase,text 1.1")
    arguments = ["score", "--candidates", "words.csv", *JUDGE, "--question", "Apt?", "--points", 5]
    command(*arguments, "--out", "scored/words.csv")
    monkeypatch.chdir("scored")
    with pytest.raises(UserError, match="is not replaced"):
        command(*arguments, "--out", "words.csv")


def test_a_run_that_scores_nothing_leaves_the_earlier_file(judge):
    Path("words.csv").write_text("item,candidate\nphrase,text 1.1")
    arguments = ["score", "--candidates", "words.csv", *JUDGE, "--out", "scores.csv"]
    command(*arguments, "--question", "Apt?", "--points", 5)
    before = Path("scores.csv").read_bytes()
    judge.answer = lambda prompt: completion("No", "length", {"No": 0.99, "1": 0.01})
    with pytest.raises(UserError, match="no candidate could be scored"):
        command(*arguments, "--question", "Good?", "--points", 5)
    assert Path("scores.csv").read_bytes() == before


def test_a_failed_run_names_its_cause_and_resumes(judge, study_file):
    load_study(study_file(criteria("scale"), **outputs(20, 2)))
    usual = judge.answer
    judge.answer = lambda prompt: failure(404) if "phrase 9" in prompt else usual(prompt)
    with pytest.raises(UserError, match="no such model"):
        command("score", "trial", *JUDGE)
    states = list(ScoreChunk.objects.order_by("id").values_list("state", flat=True))
    assert (states, Score.objects.count()) == (["done", "failed", "cancelled"], 16)
    judge.answer = usual
    command("score", "trial", *JUDGE)
    assert all(column("judge"))


def test_any_model_scores_a_study_as_it_scores_its_export(model_study, toy):
    load_study(model_study())
    command("generate", "trial")
    command("export", "trial", "--candidates", "--out", "exported.csv")
    model = ["--model", "baseline", "--vectors", toy["vectors"], "--lexicon", toy["lexicon"]]
    found = command_json("score", "trial", *model)["results"]
    assert found == command_json("score", "--candidates", "exported.csv", *model)["results"]
    assert None not in [row["score"] for row in found]


def test_other_programs_read_exported_scores_as_numbers(model_study, toy):
    load_study(model_study())
    command("generate", "trial")
    found = command_json("score", "trial", "--model", "l1", *flags(toy))["results"]
    assert min(scores := [row["score"] for row in found]) < 0
    for name in ("exported.csv", "exported.xlsx"):
        command("export", "trial", "--candidates", "--out", name)
    for table in (pd.read_csv("exported.csv"), pd.read_excel("exported.xlsx", dtype=object)):
        assert table["l1"].tolist() == pytest.approx(scores)


def test_a_chat_system_reads_the_items_columns_and_redoes_an_item_whose_cell_changes(
    stand_in, study_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("modelruns.memory._models", {})
    system = '[systems.big]\nmodel = "chat"\nhosted = "big"\nprompt = "{item} {Tone}"'
    path = study_file(system, systems=(), items_per_participant=1)

    def generated(*rows):
        (tmp_path / "items.txt").write_text("\n".join(["item,tone,note", *rows]))
        load_study(path)
        command("generate", "trial")
        return column("candidate")

    assert generated("a,warm,1", "b,cold,1") == ["A WARM", "B COLD"]
    assert generated("a,warm,2", "b,dry,2") == ["A WARM", "B DRY"]
    counts = load_study(path).systems.get().provenance["counts"]
    assert counts == {"answers by big-2027": 3, "prompt tokens": 21, "reply tokens": 9}
    assert "lm" not in load_study(path).systems.get().options
    with pytest.raises(UserError, match='reads "tnoe", which no item has'):
        load_study(study_file(system.replace("Tone", "Tnoe"), systems=()))


@pytest.mark.parametrize("heading", ["tone", "context"])
def test_an_edited_cell_costs_only_the_candidates_whose_prompt_read_it(
    stand_in, study_file, tmp_path, monkeypatch, caplog, heading
):
    monkeypatch.setattr("modelruns.memory._models", {})

    def loaded(tone, prompt=f"{{item}} {{{heading}}}"):
        systems = (
            f'[systems.{name}]\nmodel = "chat"\nhosted = "big"\nprompt = "{text}"\n'
            for name, text in {"plain": "{item}", "toned": prompt}.items()
        )
        path = study_file("".join(systems), systems=(), items_per_participant=1)
        (tmp_path / "items.txt").write_text(f"item,{heading}\na,warm\nb,{tone}")
        load_study(path)
        return sorted(column("candidate"))

    loaded("cold")
    command("generate", "trial")
    caplog.set_level("INFO", "modelruns")
    caplog.clear()
    assert loaded("dry") == ["A", "A WARM", "B"]
    (note,) = caplog.messages
    assert note.startswith("Removed 1 candidate of toned, whose prompt reads")
    command("generate", "trial")
    assert loaded("dry", "{item}!") == ["A", "A WARM", "B", "B DRY"]
    loaded("wet", "{item}!")
    assert loaded("wet") == ["A", "A WARM", "B"]


def test_a_run_without_any_candidate_replaces_nothing(stand_in, study_file, monkeypatch):
    monkeypatch.setattr("modelruns.memory._models", {})
    system = '[systems.big]\nmodel = "chat"\nhosted = "big"\n'
    load_study(study_file(system, systems=()))
    command("generate", "trial")
    before = column("candidate")
    load_study(study_file(f"{system}max_tokens = 1", systems=()))
    stand_in.answer = lambda _: completion("It", "length")
    with pytest.raises(UserError, match=r"no candidate for any item.*cut off.*still stored"):
        command("generate", "trial")
    assert column("candidate") == before


def test_a_first_run_without_any_candidate_fails(stand_in, study_file, monkeypatch):
    monkeypatch.setattr("modelruns.memory._models", {})
    load_study(study_file('[systems.big]\nmodel = "chat"\nhosted = "big"\n', systems=()))
    stand_in.answer = lambda _: completion("It", "length")
    with pytest.raises(UserError, match=r"big: it gave no candidate for any item.*cut off"):
        command("generate", "trial")


def test_a_shorter_list_of_items_counts_the_generated_candidates_that_go(model_study, caplog):
    load_study(model_study(items=6))
    command("generate", "trial")
    load_study(model_study(items=6))
    assert "Removed" not in caplog.text
    load_study(model_study(items=4))
    assert "Removed 8 generated candidates" in caplog.text
