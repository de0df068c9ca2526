import pytest

from modelruns.studyfiles import load_study
from survey.models import Candidate, Visit
from survey.pages.texts import breakable
from survey.taking.preview import preview_path
from tests.support.helpers import answer, consent, exported, hidden_fields, join, ratings_stored

LINK = "/s/trial/"
FOUR = {"r1": "0", "r2": "100", "r3": "50", "r4": "7"}


@pytest.fixture
def at_first_item(client, open_study):
    open_study(checks=[])
    link = consent(client, LINK)
    client.post(link, {"step": 0})
    return link


def stored():
    return list(ratings_stored().order_by("id").values_list("value", flat=True))


def test_each_page_is_stored_as_it_is_submitted(client, at_first_item):
    assert client.post(at_first_item, {"step": 1, **FOUR}).status_code == 303
    assert stored() == [0, 100, 50, 7]
    assert [r["rating"] for r in exported("trial")] == ["0", "100", "50", "7"]
    assert {r["exclusion_reason"] for r in exported("trial")} == {"did not finish"}


def test_resubmitting_a_trial_keeps_the_first_rating_and_skips_no_page(client, at_first_item):
    client.post(at_first_item, {"step": 1, **FOUR})
    for step in (1, 0, 3, "x"):
        response = client.post(at_first_item, {"step": step, **dict.fromkeys(FOUR, 33)})
        assert hidden_fields(response)["step"] == "2"
    assert stored() == [0, 100, 50, 7]


@pytest.mark.parametrize("typed", ["", "999", "abc", "-1", "101", "5.5", "1e1", "\0", "9" * 5000])
def test_a_bad_rating_is_refused_and_the_others_stay_on_the_page(client, at_first_item, typed):
    response = client.post(at_first_item, {"step": 1, **FOUR, "r3": typed})
    assert response.status_code == 400
    assert 'href="#r3"' in response.text
    assert 'name="r2" value="100"' in response.text
    assert stored() == []


def test_the_code_comes_only_after_the_last_page(client, at_first_item):
    code = Visit.objects.get().code
    for step in (1, 2, 3):
        assert code not in client.get(at_first_item).text
        client.post(at_first_item, {"step": step, **FOUR})
    assert code in client.get(at_first_item).text


@pytest.mark.parametrize(
    ("intense", "warm", "passed"), [(51, 49, True), (50, 0, False), (100, 50, False)]
)
def test_the_check_needs_intense_above_50_and_warm_below(client, open_study, intense, warm, passed):
    open_study()
    link = consent(client, LINK)
    text = client.post(link, {"step": 0}, follow=True).text
    first, second = (
        (intense, warm) if text.find(">intense<") < text.find(">warm<") else (warm, intense)
    )
    client.post(link, {"step": 1, "r1": first, "r2": second})
    visit = answer(Visit.objects.get())
    assert visit.code in client.get(link).text
    rows = exported("trial")
    assert {r["passed_check"] for r in rows} == {str(passed).lower()}
    assert "fiery temper" not in {r["item"] for r in rows}


def test_looking_and_declining_take_no_place(client, open_study):
    open_study()
    client.get(LINK)
    client.head(LINK)
    assert "chosen not to take part" in client.post(LINK, {"consent": "no"}).text
    assert not Visit.objects.exists()


def test_a_double_click_on_consent_is_one_arrival(client, open_study):
    open_study()
    form = {**hidden_fields(client.get(LINK)), "consent": "yes"}
    assert client.post(LINK, form)["Location"] == client.post(LINK, form)["Location"]


def test_drafts_and_wrong_links_lead_nowhere(client, open_study, study_file):
    open_study()
    load_study(study_file(slug="draft"))
    link = consent(client, LINK)
    for wrong in ("/s/draft/", "/s/other/", link[:-3] + "/", link.replace("trial", "draft")):
        assert client.get(wrong).status_code == 404


def test_a_researchers_text_stays_text(client, open_study):
    attack = "<script>alert(1)</script>"
    markdown = f"**Bold** {attack} [x](javascript:alert(1)) ![x](https://example.org/x.png)"
    open_study(items=[attack], items_per_participant=1, checks=[], title=attack, consent=markdown)
    first = client.get(LINK).text
    assert "<strong>Bold</strong>" in first
    pages = first + client.post(consent(client, LINK), {"step": 0}, follow=True).text
    assert not any(bad in pages for bad in (attack, 'href="javascript', "<img"))


def test_a_word_that_both_systems_propose_is_rated_once_and_credited_to_each(open_study):
    words = ["a b,alpha,same", "a b,alpha,own", "a b,beta,other", "a b,beta,same"]
    study = open_study(items=["a b"], items_per_participant=1, candidates=words)
    answer(join(study))
    shared = [r for r in exported("trial") if r["shared"] == "true"]
    assert ratings_stored().count() == 3
    assert [(r["system"], r["rank"]) for r in shared] == [("alpha", "1"), ("beta", "2")]
    assert shared[0]["rating_id"] == shared[1]["rating_id"]


def test_items_and_sliders_come_in_a_random_order_that_is_recorded(open_study):
    study = open_study(items=3, participants=40, checks=[])
    for n in range(40):
        answer(join(study, n))
    rows = [r for r in exported("trial") if r["candidate"] == "word 0.0.1"]
    assert {r["trial"] for r in rows} == {"1", "2", "3"}
    assert {r["position"] for r in rows} == {"1", "2", "3", "4"}


def test_declining_on_a_form_already_agreed_to_does_not_say_that_nothing_is_stored(
    client, open_study
):
    open_study()
    form = hidden_fields(client.get(LINK))
    visit = client.post(LINK, form | {"consent": "yes"})["Location"]
    assert client.post(LINK, form | {"consent": "no"})["Location"] == visit


@pytest.mark.parametrize(
    ("language", "closed", "paused"),
    [
        ("fr", "Fini.", "Cette étude est en pause"),
        ("it", "Chiuso.", "Chiuso."),
        ("en", "It is over.", "This study is paused"),
    ],
)
def test_a_design_frozen_without_a_key_gets_it_in_its_language(
    client, open_study, language, closed, paused
):
    study = open_study(language=language, checks=[])
    study.design_data["wording"], study.status = {"closed": closed}, "paused"
    study.save()
    assert paused in client.get(LINK).text


def test_a_preview_says_why_it_has_no_items_and_never_that_it_saved(db, client, study_file):
    study = load_study(study_file(checks=[]))
    link = f"{preview_path(study)}?person=1"
    assert "no items" not in client.get(link).text
    study.items.update(dropped="Unclear")
    assert "no items, because each one is dropped" in client.get(link).text
    Candidate.objects.all().delete()
    assert "no items, because none has candidates yet" in client.get(link).text
    last = client.post(link, {"step": 0}).text
    assert ("PREVIEW" in last, "saved" in last, "no items" in last) == (True, False, True)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("a (Geschwindigkeit), <b>", 'a <span class="word">(Geschwindigkeit),</span> &lt;b&gt;'),
        ("<Geschwindigkeit>", '<span class="word">&lt;Geschwindigkeit&gt;</span>'),
        ("https://example.org/responsibilities", None),
        ("get_responsibilities(x)", None),
        ("这是一个很长的句子没有任何空格所以不用连字符", None),
    ],
)
def test_only_long_words_may_be_hyphenated(text, marked):
    assert breakable(text) == (marked or text)
