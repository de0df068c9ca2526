import gzip
import json
import os
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.network import free_port, listening, wait_until


@pytest.fixture
def release():
    """A module about a later release overrides it."""
    return "0.1.0"


def unpacked(release, name):
    return gzip.decompress((Path(__file__).with_name(release) / name).read_bytes())


@pytest.fixture
def expected(release):
    """What the release itself answered about its database."""
    return json.loads(unpacked(release, "expected.json.gz"))


@pytest.fixture
def released(release, request, tmp_path):
    """The environment of an installation whose database the release wrote, not yet migrated."""
    (home := tmp_path / "released").mkdir()
    if "DATABASE_URL" not in os.environ:
        (home / "tropelab.sqlite3").write_bytes(unpacked(release, "tropelab.sqlite3.gz"))
        return {"TROPELAB_HOME": home}
    url = request.getfixturevalue("new_database")()
    restore = ["psql", "--quiet", "--single-transaction", "--output", os.devnull, url]
    subprocess.run(restore, input=unpacked(release, "postgresql.sql.gz"), check=True)
    return {"TROPELAB_HOME": home, "DATABASE_URL": url}


@pytest.fixture
def browser(released, start):
    start("serve", "--port", port := free_port(), "--workers", 1, **released)
    wait_until(lambda: listening(port))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True) as client:
        yield client
