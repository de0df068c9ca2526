"""The whole experiment, as a researcher and the participants go through it."""

import random
from statistics import mean

import pytest

from survey.models import Visit
from tests.support.browsing import begin, sliders_of
from tests.support.helpers import command, command_json, exported, run


def take_survey(page, link, choose):
    """Clicks through the study, and gives what the screen showed as chosen, and the code."""
    width, given = begin(page, link)[0].bounding_box()["width"], {}
    for number in range(1, 14):
        sliders, item = sliders_of(page, number), page.locator("h1").inner_text()
        words = page.locator(".slider label").all_inner_texts()
        for word, slider in zip(words, sliders, strict=True):
            share = {"intense": 0.9, "warm": 0.1}[word] if number == 1 else choose()
            slider.click(position={"x": share * width, "y": 20})
        if number > 1:
            values = page.locator(".slider .value").all_inner_texts()
            given |= {(item, word): int(v) for word, v in zip(words, values, strict=True)}
        page.get_by_role("button", name="Finish" if number == 13 else "Next").click()
    return given, page.locator("#code").inner_text()


def test_ratings_given_in_a_browser_are_exactly_those_exported_and_analysed(
    server, new_page, study_file, small_model, tmp_path
):
    items = [
        f"{a} {n}" for a in ("icy", "bitter", "heavy") for n in ("stare", "debate", "day", "end")
    ]
    tables = "".join(
        f'[systems.{name}]\nmodel = "{model}"\nvectors = "{small_model}"\n'
        for name, model in (("pragmatic", "l1"), ("baseline", "baseline"))
    )
    command("load_study", study_file(tables, items, systems=(), items_per_participant=12))
    command("generate", "trial")
    command("launch", "trial")

    dice, given, sent = random.Random(1), {}, []
    for participant in ("p0001", "p0002"):
        page = new_page()
        page.on("requestfinished", lambda r: r.response().ok and sent.append(r.response().text()))
        ratings, code = take_survey(page, f"{server}/s/trial/", lambda: dice.uniform(0.01, 0.99))
        assert code == Visit.objects.latest("id").code
        given |= {(participant, *key): value for key, value in ratings.items()}
    assert len(sent) > 28
    assert not any(name in body for body in sent for name in ("pragmatic", "baseline"))

    rows = exported("trial")
    assert {(r["participant"], r["item"], r["candidate"]): int(r["rating"]) for r in rows} == given
    assert len(rows) == 2 * 12 * 4
    assert {(r["passed_check"], r["simulated"]) for r in rows} == {("true", "false")}

    main = command_json("analyze", "trial")["analyses"][0]
    assert (main["ratings"], main["participants"], main["items"]) == (len(given), 2, 12)
    # The design is complete, so the model's estimate is the plain difference of means.
    ours, theirs = (
        mean(int(r["rating"]) for r in rows if r["system"] == s) for s in ("pragmatic", "baseline")
    )
    assert main["contrasts"][0]["estimate"] == pytest.approx(ours - theirs, abs=1e-6)
    command("export", "trial", "--out", tmp_path / "out.csv")
    assert command_json("analyze", "--ratings", tmp_path / "out.csv")["analyses"][0] == main


def test_demo_reports_on_a_simulated_copy_and_a_second_run_changes_nothing(small_model, tmp_path):
    env = {"TROPELAB_HOME": tmp_path / "home", "DATABASE_URL": None}
    first = run("demo", "--no-serve", "--vectors", small_model, **env)
    assert first.returncode == 0, first.stderr
    assert "SIMULATED" in next(tmp_path.glob("home/reports/*/report.html")).read_text()
    before = run("export", "tropelab-demo-simulated", **env).stdout
    assert before.count("simulated0001") > 1
    second = run("demo", "--no-serve", **env)
    assert "there already" in second.stdout
    assert run("export", "tropelab-demo-simulated", **env).stdout == before


def test_demo_without_the_hub_says_how_to_use_local_vectors(tmp_path):
    result = run(
        "demo",
        "--no-serve",
        TROPELAB_HOME=tmp_path / "home",
        DATABASE_URL=None,
        HF_HUB_CACHE=tmp_path / "hub",
        HF_HUB_OFFLINE=1,
    )
    assert result.returncode == 1
    assert "cannot be reached" in result.stderr
    assert "--vectors" in result.stderr
    assert "Traceback" not in result.stderr
