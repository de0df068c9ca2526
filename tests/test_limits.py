"""Input beyond what users bring gets a quick refusal."""

import gzip
import io
import resource
import socket
import subprocess
import zipfile

import openpyxl
import pytest
from django.core.cache import cache

from modelruns.studyfiles import load_study
from survey.models import Visit
from survey.taking import floods
from tests.support.helpers import TROPELAB, environment
from tests.support.tables import SHEET, workbook
from tropelab.errors import UserError
from tropelab.systems.backends.vectorfile import read_vectors


def bomb(part):
    file = io.BytesIO(workbook(SHEET))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(part, "w") as inside,
    ):
        inside.writelines([b" " * 2**20] * 300)
    return file.getvalue()


def with_entities():
    """An entity can stand for many others, so that a small sheet grows without bound."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(SHEET))) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.namelist():
            declared = b'<!DOCTYPE worksheet [<!ENTITY a "b">]><worksheet'
            new.writestr(part, old.read(part).replace(b"<worksheet", declared))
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
        ("entities.xlsx", with_entities, "not a readable xlsx workbook"),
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
