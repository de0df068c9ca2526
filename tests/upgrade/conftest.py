import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

RELEASE = Path(__file__).with_name("0.1.0")


def unpacked(name):
    return gzip.decompress((RELEASE / name).read_bytes())


@pytest.fixture(scope="session")
def expected():
    """What 0.1.0 itself answered about its database."""
    return json.loads(unpacked("expected.json.gz"))


@pytest.fixture
def released(request, tmp_path):
    """The environment of an installation whose database 0.1.0 wrote, not yet migrated."""
    (home := tmp_path / "released").mkdir()
    if "DATABASE_URL" not in os.environ:
        (home / "tropelab.sqlite3").write_bytes(unpacked("tropelab.sqlite3.gz"))
        return {"TROPELAB_HOME": home}
    url = request.getfixturevalue("new_database")()
    restore = ["psql", "--quiet", "--single-transaction", "--output", os.devnull, url]
    subprocess.run(restore, input=unpacked("postgresql.sql.gz"), check=True)
    return {"TROPELAB_HOME": home, "DATABASE_URL": url}
