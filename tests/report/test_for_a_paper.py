import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import accessibility_problems, unavailable
from tests.support.ratings import on_a_scale, ranked, simulated, table_in, with_columns
from tropelab import api
from tropelab.charts import labels

LLAMAS = ["Meta-Llama-3.1-8B-Instruct", "Meta-Llama-3.1-70B-Instruct"]
TABLE = with_columns(simulated(systems=3, ranks=1)).replace(
    {"sys1": LLAMAS[0], "sys2": r"[50%_a&b] \x ~#{é}^<|>$"}
)
TWO = pd.concat(
    [TABLE.assign(criterion="fluency"), TABLE.assign(criterion="a_b", rating=100 - TABLE["rating"])]
)
EVERYTHING = {"by": "genre", "covariate": "length", "metric": "length", "margin": 0.5}


def test_names_that_begin_alike_get_labels_that_differ():
    assert labels(LLAMAS, 16) == ["Meta…8B-Instruct", "Meta…70B-Instru…"]


@given(st.sets(st.text("ab-", max_size=60), max_size=6), st.integers(16, 40))
def test_different_texts_never_share_a_label(texts, width):
    assert len(set(labels(texts, width))) == len(texts)


def test_the_latex_tables_compile(tmp_path, blank_figures):
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is not installed")
    api.analyze(on_a_scale(TWO), response="scale", **EVERYTHING).save("scale")
    api.analyze(ranked(TABLE).assign(simulated=True)).save("choices")
    api.analyze(TABLE.assign(system="a-long-organisation/" * 3 + TABLE["system"])).save("wide")
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    body = r"\input{scale/table}\input{choices/table}\input{wide/table}\end{document}"
    (tmp_path / "paper.tex").write_text(head + body)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-1500:]
    assert r"Overfull \hbox" not in done.stdout
    assert (tmp_path / "scale" / "table.tex").read_text().count(r"\begin{table}") == 9


def test_a_report_of_several_criteria_opens_with_an_overview_and_fits_a_phone(new_page):
    folder = api.analyze(on_a_scale(TWO), response="scale", **EVERYTHING).save("out")
    page = new_page(viewport={"width": 360, "height": 740})
    page.goto((folder / "report.html").absolute().as_uri())
    assert page.locator("table").first.locator("th").all_inner_texts() == [
        "System",
        "fluency",
        "a_b",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    figure = page.locator("img").first
    assert figure.bounding_box()["width"] <= 360
    figure.click()
    assert figure.bounding_box()["width"] > 700
    assert accessibility_problems(page) == []


def test_a_reports_choices_give_the_same_result_again_under_pseudonyms(blank_figures):
    table = ranked(TABLE, tie=5).replace({"participant": {"p3": "A1WORKERID"}})
    report = api.analyze(table, covariate="length")
    folder = report.save("out")
    again = api.analyze(folder / "choices.csv", covariate="length")
    assert again.table["p"].tolist() == pytest.approx(report.table["p"].tolist())
    assert not any(b"A1WORKERID" in path.read_bytes() for path in folder.glob("*.*"))
    assert set(table_in(folder / "codebook.csv")["column"]) == set(table_in(folder / "choices.csv"))


def test_the_datasheet_of_a_file_leaves_blank_what_the_file_cannot_say(blank_figures):
    sheet = table_in(api.analyze(TABLE).save("out") / "datasheet.csv").set_index("Question")[
        "Answer"
    ]
    assert (sheet["3.1.1"], sheet["3.2.1"]) == ("20", "24 participants in the main analysis.")
    assert sheet["3.2.3"] == sheet["4.3.3"] == sheet["4.3.7"] == sheet["5.1"] == ""


def test_texts_are_counted_for_each_item():
    said = ["cold", "Hostile.", "hostile", "hostile", "spam", "spam", "spam", "spam"]
    table = pd.DataFrame({"participant": range(8), "item": "icy stare", "text": said})
    report = api.analyze(table.assign(passed_check=table["text"] != "spam"))
    (item,) = report.to_dict()["texts"][0]["items"]
    assert item["answers"] == [{"text": "hostile", "count": 3}, {"text": "cold", "count": 1}]
    assert "hostile (3); cold (1)" in (report.save("out") / "report.html").read_text()
