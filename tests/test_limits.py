"""Input beyond what users bring gets a quick refusal, and odd input a result or a clear error."""

import gzip
import io
import resource
import socket
import subprocess
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from django.core.cache import cache
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from modelruns.studyfiles import load_study
from survey.design.launch import review_study
from survey.design.studyfile import StudyFile
from survey.models import Visit
from survey.taking import floods
from tests.support.helpers import TROPELAB, answer, consent, environment, ratings_stored
from tests.support.studies import EVERYTHING
from tests.support.tables import CLEAN, SHEET, ratings, workbook
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.backends.vectorfile import read_vectors
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.phrases import Metaphor, Unreadable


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


@settings(max_examples=300)
@given(
    mutations(CLEAN.encode(), SYNTAX | st.binary(max_size=3)) | mutations(workbook(SHEET), SYNTAX)
)
def test_any_table_is_read_whole_or_refused(data):
    with suppress(UserError):
        assert len(set(map(len, ratings(data).values()))) == 1


@settings(max_examples=300)
@given(mutations(b"3 2\ncat 1 2\ndog -3 4e-1\neel 5 6\n", SYNTAX | st.binary(max_size=3)))
def test_any_vector_file_is_read_or_refused(tmp_path, data):
    (tmp_path / "v.txt").write_bytes(data)
    with suppress(UserError):
        assert all(len(words) == len(rows) for words, rows in read_vectors(tmp_path / "v.txt"))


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


def bomb(part):
    file = io.BytesIO(workbook(SHEET))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(part, "w") as inside,
    ):
        inside.writelines([b" " * 2**20] * 300)
    return file.getvalue()


def far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in SHEET:
        book.active.append(row)
    book.active["XFD1048576"] = 1
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("huge.csv", None, "larger than the limit of 200 MB"),
        ("strings.xlsx", lambda: bomb("xl/moreStrings.xml"), "unpacks to more than the limit"),
        ("sheet.xlsx", lambda: bomb("xl/worksheets/sheet9.xml"), "unpacks to more than the limit"),
        ("corner.xlsx", far_corner, "beyond the limit"),
    ],
)
def test_an_oversized_table_is_refused_within_a_cap_on_memory(tmp_path, name, make, message):
    with (tmp_path / name).open("wb") as file:
        file.write(make()) if make else file.truncate(20 * 2**30)
    result = subprocess.run(
        [*TROPELAB, "analyze", "--ratings", name],
        env=environment(OMP_NUM_THREADS=1),
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (800 * 2**20,) * 2),
    )
    assert message in result.stderr


@pytest.mark.parametrize(("filler", "message"), [(b"\n", "empty lines"), (b"1", "longer than")])
def test_a_gzip_bomb_of_vectors_is_refused(tmp_path, filler, message):
    (tmp_path / "v.gz").write_bytes(gzip.compress(filler * 2**24) * 600)  # 10 GB
    with pytest.raises(UserError, match=message):
        list(read_vectors(tmp_path / "v.gz"))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("path", "megabytes"), [("/s/trial/", 3), ("/uploads/", 65)])
def test_an_oversized_upload_is_refused_before_it_is_sent(server, path, megabytes):
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), 10) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {megabytes * 2**20}\r\n"
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_flood_from_one_address_is_stopped_but_not_a_classroom(client, open_study, monkeypatch):
    open_study(participants=9999)
    cache.clear()

    def arrive(n, address):
        form = {"consent": "yes", "nonce": f"{n:032x}"}
        return client.post("/s/trial/", form, REMOTE_ADDR=address)

    classroom = [arrive(n, "127.0.0.2") for n in range(300)]
    assert {response.status_code for response in classroom} == {303}
    monkeypatch.setattr(floods, "MOST_ARRIVALS", 300)
    assert (arrive(300, "127.0.0.2").status_code, arrive(301, "127.0.0.3").status_code) == (
        429,
        303,
    )
    assert (
        client.post(classroom[0]["Location"], {"step": 0}, REMOTE_ADDR="127.0.0.2").status_code
        == 303
    )
    assert Visit.objects.count() == 301


def test_a_deeply_nested_study_file_is_refused(db, study_file):
    for nesting in ("x = " + "[" * 100_000, "a." * 5000 + "a = 1"):
        with pytest.raises(UserError, match=r"study\.toml"):
            load_study(study_file(nesting))
