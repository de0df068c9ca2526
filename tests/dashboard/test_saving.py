"""An edit is saved, or the researcher is told."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from dashboard.forms.pasting import without_markers
from modelruns.studyfiles import load_study
from survey.design.launch import launch
from survey.design.revising import respellings
from survey.models import Study
from survey.monitoring import control
from survey.studies import free_slug
from tests.support.forms import current, opened, page, submit
from tests.support.helpers import answer, command, hidden_fields, join
from tests.support.studies import PROLIFIC
from tropelab.errors import Message, UserError
from tropelab.tables.items import ItemRow


@pytest.fixture
def draft(study_file, owner):
    study = load_study(study_file(PROLIFIC))
    study.members.create(user=owner, is_owner=True)
    return study


def said(client, response):
    if response.status_code == 302:
        response = client.get(response["Location"])
    return html.unescape(response.text)


def sheet(*rows):
    return SimpleUploadedFile("new.csv", "\n".join(["item,system,candidate", *rows]).encode())


def test_edits_to_different_fields_are_merged_and_colliding_ones_are_refused(client, draft):
    stale = opened(client, page("wording"))
    submit(client, page("wording"), consent="Theirs")
    told = said(client, client.post(page("wording"), stale | {"wording__low": "No"}))
    assert 'were kept: "Consent"' in told
    assert (current().file.consent, current().file.wording.low) == ("Theirs", "No")
    refused = client.post(page("wording"), stale | {"consent": "Mine"})
    assert "to: Theirs. Save again" in refused.text
    assert current().file.consent == "Theirs"
    client.post(page("wording"), dict(refused.context["form"].data.lists()))
    assert (current().file.consent, current().file.wording.low) == ("Mine", "No")


def test_a_stale_page_keeps_a_colleagues_check_upload_and_drop(client, draft):
    rules, items = opened(client, page("rules")), opened(client, page("content"))
    submit(client, page("rules"), **{"checks-1-item": "cold feet", "checks-1-accept": "shy: 0-9"})
    client.post(page("rules"), rules | {"drop_shared": "on"})
    assert (len(current().file.checks), current().file.drop_shared) == (2, True)
    submit(client, page("content"), candidate_file=sheet("phrase 0,beta,theirs"))
    mine = items | {"candidate_file": sheet("phrase 0,beta,mine")}
    assert "was changed after you opened" in client.post(page("content"), mine).text
    for item in draft.items.all()[:2]:
        client.post(page("drop"), {"drop": item.id})
    assert draft.items.exclude(dropped="").count() == 2


def test_a_stale_plan_page_does_not_launch(client, draft):
    basis = html.unescape(hidden_fields(client.get(page("plan")))["based_on"])
    submit(client, page("wording"), consent="Unseen")
    assert '"Wording: Consent"' in said(client, client.post(page("launch"), {"based_on": basis}))
    assert Study.objects.get().is_draft


def test_uploaded_outputs_follow_a_correction_and_every_loss_is_told(client, draft):
    client.post(page("drop"), {"drop": draft.items.first().id})
    told = said(client, submit(client, page("content"), pasted="phrases 0\nphrase 1\nicy stare"))
    assert '"phrase 0" is now "phrases 0"' in told
    assert "Removed 16 uploaded candidates of items that are no longer listed" in told
    assert [row.item for row in current().candidates].count("phrases 0") == 4
    assert draft.items.exclude(dropped="").get().text == "phrases 0"
    revised = sheet(*(f"thin ice,gamma,{word}" for word in "abc"))
    told = said(client, submit(client, page("content"), candidate_file=revised))
    assert 'new.csv adds 1 item: "thin ice"' in told
    assert "to 3, and upload new.csv again" in told
    assert "Paste some items" in submit(client, page("content"), pasted="").text
    assert len(current().items) == 4


@pytest.mark.parametrize(
    ("pasted", "items"),
    [
        ("1. icy stare\n2) 24 carat smile", "icy stare\n24 carat smile"),
        ("• icy stare\n- thin ice", "icy stare\nthin ice"),
        ("1 bad apple\n2 left feet", None),
        ("1.5 degrees\n2.5 children", None),
        ("1. Mai\n3. Oktober", None),
    ],
)
def test_only_a_lists_markers_are_taken_off(pasted, items):
    text, notes = without_markers(pasted, ())
    assert (text, "taken off" in "".join(notes)) == (items or pasted, bool(items))


def test_what_people_type_is_understood_and_a_new_model_follows_the_others(client, draft):
    submit(client, page("wording"), language="German")
    question = {"questions-0-text": "Which?", "questions-0-name": "Native language"}
    submit(client, page("rules"), **question)
    url = "https://app.prolific.com/submissions/complete?cc=C1AB"
    submit(client, page("recruiting"), recruiter__completion_code=url, reward=2, currency="£")
    submit(client, page("content"), models=["lm"], lm="gpt2-medium")
    submit(client, page("content"), models=["lm", "typicality"])
    file = current().file
    assert (file.language, file.questions[0].name) == ("de", "native_language")
    assert file.systems["typicality"]["lm"] == "openai-community/gpt2-medium"
    plan = client.get(page("plan")).text
    for text in ("<code>C1AB</code>", "2.00 GBP", "lm on openai-community/gpt2-medium"):
        assert text in plan
    assert "pays 2.00 GBP" in client.get(page("print")).text


def test_a_typed_cap_stays_when_the_study_grows(client, draft):
    submit(client, page("recruiting"), participants=50, max_completions=100)
    client.post(page("size"), {"participants": 90})
    assert Study.objects.values_list("participants", "max_completions").get() == (90, 100)
    assert "on the Recruiting tab" in client.post(page("size"), {"participants": 101}).text


def test_the_checklist_names_fields_and_the_terminal_keys(client, draft):
    submit(client, page("recruiting"), items_per_participant=9, reward=1)
    submit(client, page("wording"), wording__instructions="Rate them.")
    plan = client.get(page("plan")).text
    assert ">Recruiting: Items for each participant</a>" in plan
    assert "1.00 (currency not stated)" in plan
    assert not re.search(r"items_per|checks =|`", re.sub("<.*?>", "", plan))
    with pytest.raises(UserError, match="items_per_participant is 9") as refusal:
        launch(draft)
    stored = Message.of(refusal.value).stored()
    assert "each participant is to rate 9" in Message.restored(stored).on_page


def test_a_deleted_studys_slug_is_not_given_out_again(owned, study_file):
    answer(join(study := owned(PROLIFIC)))
    command("copy_study", "trial", "hidden", "--bar")
    control.delete_study(study, "trial")
    assert free_slug("Trial") == "trial-2"
    with pytest.raises(UserError, match='use a new slug, such as "trial-2"'):
        load_study(study_file())


def test_reports_are_paged_marked_when_outdated_and_deleted_after_asking(client, owned):
    answer(join(study := owned(), "first"))
    reports = [study.reports.create(state="done", finding=f"Finding {n}.") for n in range(21)]
    assert "outdated" not in client.get(page("results")).text
    answer(join(study, "later"))
    control.decide(study, 1, True, "Bot")
    last = client.get(page("results"), {"page": 2}).text
    assert "Finding 0." in last
    assert "1 participant finished, 1 participant excluded or restored" in last
    link = reverse("delete_report", args=[reports[0].id])
    assert ("cannot be undone" in client.get(link).text, study.reports.count()) == (True, 21)
    client.post(link)
    assert study.reports.count() == 20
    control.set_status(study, "closed")
    assert "It stays closed" in said(client, client.post(page("enlarge"), {"participants": 9}))


PROMPT = "Translate this sentence from English into plain everyday German for a child: "


@pytest.mark.parametrize(
    ("old", "new", "is_correction"),
    [
        ("Tiem is a theif", "Time is a thief", True),
        ("Time is thief", "Time is a thief", True),
        (f"{PROMPT}Close teh door.", f"{PROMPT}Close the door.", True),
        ("Time is a thief", "Love is a thief", False),
        ("My lawyer is a shark", "My lawyer is a saint", False),
        ("segment10", "segment11", False),
        (f"{PROMPT}I love you.", f"{PROMPT}Close the door.", False),
    ],
)
def test_only_a_respelled_item_keeps_the_old_ones_outputs(old, new, is_correction):
    assert respellings([ItemRow(old)], [ItemRow(new)]) == ({old: new} if is_correction else {})


def test_candidates_with_gaps_are_not_called_ready(client, owner, study_file):
    load_study(study_file(items=["a b"])).members.create(user=owner)
    assert "The candidates are ready" in client.get(page("candidates")).text
    submit(client, page("content"), pasted="a b\nicy stare")
    assert "no candidate for 1 of the 2 items" in client.get(page("candidates")).text


def test_a_pasted_list_keeps_the_targets_of_the_items_that_stay(
    client, owner, study_file, tmp_path
):
    path = study_file(items=["hot air", "icy stare"])
    (tmp_path / "items.txt").write_text("item,target\nhot air,air\nicy stare,stare\n")
    load_study(path).members.create(user=owner)
    told = said(client, submit(client, page("content"), pasted="hot air\nthin ice"))
    assert current().items == [ItemRow("hot air", "air"), ItemRow("thin ice")]
    assert "Removed what" not in told  # No item that stays has lost a column.
