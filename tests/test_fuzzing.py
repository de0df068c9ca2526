"""Valid input is read exactly, and damaged input gives a result or a clear error."""

import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.studyfile import StudyFile
from survey.models import Candidate, Visit
from tests.support.helpers import answer, consent, ratings_stored
from tests.support.studies import EVERYTHING
from tests.support.tables import CLEAN, SHEET, ratings, workbook
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.backends.vectorfile import read_vectors
from tropelab.systems.base import Unreadable
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.tables.ratings.scale import Scale
from tropelab.tables.text import fold


def mutations(original, pieces):
    """The original with up to three stretches of it replaced."""

    def apply(edits):
        data = original
        for at, length, new in edits:
            data = data[:at] + new + data[at + length :]
        return data

    edit = st.tuples(st.integers(0, len(original)), st.integers(0, 12), pieces)
    return st.lists(edit, min_size=1, max_size=3).map(apply)


SYNTAX = st.sampled_from(
    [b'"', b"\n", b",", b" ", b"=", b"[", b"]", b"-1", b"1e99", b"nan", b"\0", b"\xff", b""]
)


# Each begins and ends with a letter, so that none loses a space or is taken for a missing value.
texts = st.text("ab 0=-'\",;é汉😀", max_size=6).map(lambda inside: f"x{inside}z")
names = st.lists(texts, min_size=1, max_size=3, unique_by=fold)


@st.composite
def rating_columns(draw):
    cells = st.tuples(*(st.sampled_from(draw(names)) for _ in range(3)))
    values = st.integers(0, 100) | st.integers(0, 1000).map(lambda tenths: tenths / 10)
    rows = draw(st.dictionaries(cells, values, min_size=1, max_size=8))
    columns = zip(*((*cell, value) for cell, value in rows.items()), strict=True)
    named = zip(["participant", "item", "system", "rating"], map(list, columns), strict=True)
    return dict(draw(st.permutations(list(named))))


def separated(rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


FORMATS = {
    "commas": lambda rows: separated(rows, ","),
    "semicolons": lambda rows: separated(rows, ";").encode("utf-8-sig"),
    "tabs": lambda rows: separated(rows, "\t").encode("utf-16"),
    "gzip": lambda rows: gzip.compress(separated(rows, ",").encode()),
    "JSON": lambda rows: json.dumps(records(rows)),
    "JSON Lines": lambda rows: "\n".join(map(json.dumps, records(rows))),
    "xlsx": workbook,
}


@given(rating_columns())
def test_any_valid_table_is_read_exactly_in_every_format(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    for name, saved in FORMATS.items():
        read = ratings(saved(rows), scale=Scale(0, 100))
        assert {heading: read[heading] for heading in columns} == columns, name


@settings(max_examples=300)
@given(
    mutations(CLEAN.encode(), SYNTAX | st.binary(max_size=3)) | mutations(workbook(SHEET), SYNTAX)
)
def test_any_table_is_read_whole_or_refused(data):
    with suppress(UserError):
        assert len(set(map(len, ratings(data).values()))) == 1


@given(st.data(), st.integers(2, 5), st.booleans(), st.sampled_from(["\n", " \n", "\r\n"]))
def test_any_valid_vector_file_is_read_exactly(tmp_path, data, size, has_header, ending):
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    vector = st.lists(numbers, min_size=size, max_size=size)
    word = st.text('aZ7#.,-"é汉😀', min_size=1, max_size=4)
    written = data.draw(st.dictionaries(word, vector, min_size=1, max_size=5))
    lines = [" ".join([word, *map(repr, row)]) for word, row in written.items()]
    header = [f"{len(lines)} {size}"] if has_header else []
    (tmp_path / "v.txt").write_bytes(ending.join([*header, *lines]).encode())
    ((words, rows),) = read_vectors(tmp_path / "v.txt")
    assert (words, rows.tolist()) == (list(written), list(written.values()))


@settings(max_examples=300)
@given(mutations(b"3 2\ncat 1 2\ndog -3 4e-1\neel 5 6\n", SYNTAX | st.binary(max_size=3)))
def test_any_vector_file_is_read_or_refused(tmp_path, data):
    (tmp_path / "v.txt").write_bytes(data)
    with suppress(UserError):
        assert all(len(words) == len(rows) for words, rows in read_vectors(tmp_path / "v.txt"))


@settings(max_examples=30)
@given(names, names, texts, texts, st.integers(1, 999))
def test_any_valid_study_file_is_loaded_exactly(db, study_file, items, systems, title, text, size):
    rows = [(i, s, f"{text} {n}") for i in items for n, s in enumerate(systems)]
    listed = ["id\titem", *(f"{n}\t{item}" for n, item in enumerate(items))]
    lines = separated(rows, ",").splitlines()
    keys = {"title": title, "consent": text, "participants": size, "items_per_participant": 1}
    study = load_study(study_file("", listed, candidates=lines, **keys))
    assert (study.design.title, study.design.consent, study.participants) == (title, text, size)
    stored = Candidate.objects.filter(item__study=study)
    assert sorted(stored.values_list("item__text", "system__name", "text")) == sorted(rows)


VALUES = [
    '""',
    '"x"',
    '"."',
    "0",
    "-1",
    "1.5",
    "nan",
    "true",
    "[]",
    "[1]",
    '["x"]',
    "[{}]",
    "{}",
    "{a = 1}",
    "2027-01-01",
    "9" * 30,
]
KEYS = [*StudyFile.model_fields]
KEYS += ["recruiter.name", "systems.x", "systems.x.model", "wording.low"]


@settings(max_examples=200)
@given(st.data())
def test_any_study_file_is_loaded_or_refused(db, study_file, data):
    path = study_file(EVERYTHING)
    key, value = data.draw(st.sampled_from(KEYS)), data.draw(st.sampled_from(VALUES))
    kept = [
        line for line in study_file().read_text().splitlines() if not line.startswith(f"{key} =")
    ]
    retyped = "\n".join([*kept, f"{key} = {value}"]).encode()
    path.write_bytes(
        data.draw(st.just(retyped) | mutations(study_file(EVERYTHING).read_bytes(), SYNTAX))
    )
    with suppress(UserError), transaction.atomic():
        review = review_study(load_study(path))
        assert review.shown or review.obstacles


@pytest.fixture(scope="module")
def model(toy):
    return api.load_model("l1", **toy)


@given(
    st.sampled_from(
        ["{s} {t}", "a  {s} {t}.", "{t} is a {s}", "My {t} was the {s}!", "“{t} are {s}”"]
    ),
    st.integers(0, 149).map("a{}".format),
    st.integers(0, 49).map("n{}".format),
)
def test_any_phrase_of_a_known_form_is_read_as_its_two_words(model, form, source, target):
    phrase = form.format(s=source, t=target)
    assert Metaphor.read(phrase) == Metaphor(phrase, target, source)
    (by_form,) = api.interpret(model, phrase)
    (by_columns,) = api.interpret(model, [api.ItemRow("anything", target, source)])
    assert (len(by_form.candidates), by_form.candidates) == (5, by_columns.candidates)


words = st.sampled_from(
    ["a1", "n1", "is", "are", "a", "the", "of", "'s", ".", "{x}", "\n", "İ"]
) | st.text(max_size=3)


@settings(max_examples=300)
@given(st.lists(words, max_size=5).map(" ".join))
def test_any_phrase_gets_a_reading_or_a_reason(model, phrase):
    (reading,) = api.interpret(model, phrase)
    assert bool(reading.candidates) != bool(reading.problem)
    with suppress(Unreadable):
        metaphor = Metaphor.read(phrase)
        prompts.vehicle(metaphor)
        assert prompts.reading("{metaphor} {topic} {is}", metaphor)


def test_any_valid_form_post_stores_exactly_its_ratings(client, open_study):
    open_study(checks=[], participants=999)

    @settings(max_examples=30)
    @given(st.lists(st.integers(0, 100), min_size=4, max_size=4), st.integers(1, 3))
    def post(values, step):
        link = consent(client, "/s/trial/")
        visit = answer(Visit.objects.latest("id"), pages=step)
        form = {f"r{position}": value for position, value in enumerate(values, 1)}
        assert client.post(link, form | {"step": step}).status_code == 303
        stored = ratings_stored().filter(trial__visit=visit, trial__step=step).order_by("position")
        assert list(stored.values_list("value", flat=True)) == values

    post()


FIELDS = st.sampled_from(
    ["step", "r1", "r2", "r3", "r4", "q1", "q2", "away", "scripted", "consent", "nonce"]
)
ENTRIES = st.sampled_from(["", "0", "3", "6", "100", "yes", "²", "٣", "9" * 5000]) | st.text(
    max_size=4
)


def test_any_form_post_stores_a_whole_page_or_nothing(client, open_study):
    open_study(EVERYTHING, participants=999)

    @settings(max_examples=150)
    @given(st.dictionaries(FIELDS, ENTRIES), st.integers(0, 7), st.booleans())
    def post(changes, step, to_consent):
        link = consent(client, "/s/trial/")
        answer(Visit.objects.latest("id"), pages=step)
        form = {"step": step, "r1": 70, "r2": 1, "r3": 2, "r4": 3, "q1": 0} | changes
        assert client.post("/s/trial/" if to_consent else link, form).status_code in (200, 303, 400)
        assert ratings_stored().count() % 4 == 0

    post()
