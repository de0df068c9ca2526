import pytest

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.studyfile import StudyFile
from survey.design.wording import LANGUAGES, Wording, translated
from tests.support.studies import criteria

MINIMAL = {"slug": "s", "title": "T", "consent": "C", "items": "-"}
L1 = {"systems": {"pragmatic": {"model": "l1"}}}


@pytest.mark.parametrize(
    ("keys", "is_metaphor"),
    [
        ({}, False),
        (L1, True),
        ({"preset": "metaphor"}, True),
        (L1 | {"preset": "none"}, False),
        (L1 | {"criteria": [{"name": "fit", "text": "Does it fit?"}]}, False),
    ],
)
def test_it_is_the_default_only_where_a_metaphor_model_is_rated_as_usual(keys, is_metaphor):
    file = StudyFile.model_validate(MINIMAL | keys)
    assert ("adjective" in str(file.wording), bool(file.checks)) == (is_metaphor, is_metaphor)


@pytest.mark.parametrize("preset", ["none", "metaphor"])
def test_a_minimal_german_study_is_ready_and_all_in_german(db, study_file, preset):
    study = load_study(study_file(language="de", preset=preset))
    assert (review_study(study).obstacles, review_study(study).warnings) == ([], [])
    assert study.design.checks == []


def test_its_instructions_beside_other_criteria_get_a_warning(db, study_file):
    study = load_study(study_file(criteria("slider")))
    assert "the metaphor study's" in " ".join(review_study(study).warnings)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_text(language):
    assert set(translated(language)) == {key for key, text in Wording() if text}
