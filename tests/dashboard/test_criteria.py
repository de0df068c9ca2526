import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from dashboard.starts import STARTS
from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.models import Item, Study
from tests.support.forms import current, opened, page, submit
from tests.support.helpers import accessibility_problems, command
from tests.support.studies import criteria, outputs

CHECK = '[[checks]]\nitem = "x"\ncriterion = "scale"\naccept = { good = 5, poor = [1, 2] }'


@pytest.fixture
def draft(study_file, owner):
    study = load_study(study_file(criteria("slider", "scale") + CHECK, **outputs(3, 3)))
    study.members.create(user=owner, is_owner=True)
    return study


@pytest.mark.parametrize(
    "tab", ["content", "criteria", "wording", "rules", "recruiting", "analysis"]
)
def test_saving_a_tab_untouched_changes_nothing(client, draft, tab):
    before = current()
    assert submit(client, page(tab)).status_code == 302
    assert current() == before


def test_a_criterion_is_added_with_its_own_options_alone(client, draft):
    new = {"name": "best", "text": "Which?", "response": "pair", "tie": "on", "points": 4}
    submit(client, page("criteria"), **{f"criteria-2-{key}": value for key, value in new.items()})
    added = current().file.criteria[2]
    assert (added.response, added.tie, current().file.dealt_per_page) == ("pair", True, 2)
    assert "“Number of points” is not kept" in client.get(page("criteria")).text


def test_a_scale_without_points_is_refused_beside_its_entry(client, draft):
    refused = submit(client, page("criteria"), **{"criteria-1-points": ""})
    assert "number of points" in str(refused.context["form"].lists["criteria"][1].errors)


def test_a_check_follows_its_criterion_and_keeps_it_from_being_deleted(client, draft):
    submit(client, page("criteria"), **{"criteria-1-name": "fluency"})
    assert current().file.checks[0].criterion == "fluency"
    refused = submit(client, page("criteria"), **{"criteria-1-DELETE": "on"})
    assert ("keep that criterion" in refused.text, len(current().file.criteria)) == (True, 2)


def test_the_preset_brings_and_takes_its_texts_and_check_but_leaves_yours(
    client, study_file, owner
):
    study = load_study(study_file('[wording]\nlow = "Mine"', preset="none"))
    study.members.create(user=owner, is_owner=True)
    for preset, is_metaphor in (("metaphor", True), ("none", False)):
        submit(client, page("wording"), preset=preset)
        file = current().file
        assert ("adjective" in file.wording.question, bool(file.checks)) == (is_metaphor,) * 2
        assert file.wording.low == "Mine"


def test_a_new_study_of_uploads_has_neutral_wording_and_no_check(client, owner):
    sheet = SimpleUploadedFile("d.csv", b"item,system,candidate\ncafe,x,Good.\ncafe,y,Bad.")
    client.post("/new/", opened(client, "/new/") | {"models": [], "candidate_file": sheet})
    design = Study.objects.get().design
    assert ("adjective" in str(design.wording), design.checks) == (False, [])


def test_a_free_text_study_needs_only_its_items(client, owner):
    submit(client, "/new/?start=readings", pasted="icy stare\nthin alibi")
    assert review_study(Study.objects.get()).obstacles == []


@pytest.mark.parametrize("name", [name for name in STARTS if name != "metaphors"])
def test_each_example_runs_from_the_dashboard_and_from_a_terminal(client, owner, name):
    assert client.post("/new/example/", {"start": name}, follow=True).status_code == 200
    study = Study.objects.get()
    assert (review_study(study).obstacles, review_study(study).warnings) == ([], [])
    command("launch", study.slug)
    for tab in ("plan", "monitor", "results", "print", "candidates"):
        assert client.get(f"/studies/{study.slug}/{tab}/").status_code == 200
    command("example", name)
    command("load_study", f"{name}/study.toml")
    assert "are usable" in command("simulate", name, "--participants", 3)


@pytest.mark.parametrize("named", ["slider", ""])
def test_a_check_stays_with_its_criterion_when_two_change_places(client, draft, named):
    submit(client, page("rules"), **{"checks-0-criterion": named})
    form = opened(client, page("criteria"))
    swap = {"criteria-0-": "criteria-1-", "criteria-1-": "criteria-0-"}
    client.post(page("criteria"), {swap.get(k[:11], k[:11]) + k[11:]: v for k, v in form.items()})
    file = current().file
    assert (file.criteria[0].name, file.checks[0].criterion) == ("scale", "slider")


def test_an_items_columns_outlast_a_correction_and_their_loss_is_told(client, owner):
    def upload(text):
        return SimpleUploadedFile("items.csv", text.encode())

    sheet = upload("item,context,group\nfiery temper,A fiery temper.,g")
    submit(client, "/new/?start=readings", item_file=sheet)
    link = f"/studies/{Study.objects.get().slug}/items/"
    submit(client, link, pasted="fiery tempers")
    assert Item.objects.values_list("text", "group").get() == ("fiery tempers", "g")
    told = client.get(submit(client, link, item_file=upload("item\nfiery tempers"))["Location"])
    assert "had in the columns &quot;context&quot;, &quot;group&quot;" in told.text


@pytest.mark.django_db(transaction=True)
def test_only_the_chosen_kinds_options_are_shown(client, draft, server, new_page):
    tab = new_page()
    tab.context.add_cookies(
        [{"name": "sessionid", "value": client.session.session_key, "url": server}]
    )
    tab.goto(server + page("criteria"))
    points, tie = (tab.locator(f"[name=criteria-1-{key}]") for key in ("points", "tie"))
    expect(tie).to_be_hidden()
    assert (points.is_visible(), accessibility_problems(tab)) == (True, [])
    tab.locator("[name=criteria-1-response]").select_option("pair")
    expect(points).to_be_hidden()
    expect(tie).to_be_visible()
