"""What the machine or the terminal gets wrong is said in a sentence."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support.helpers import TROPELAB, environment, flags, succeed
from tests.support.installation import EXAMPLE, refused


@pytest.fixture
def env(tmp_path):
    return {"TROPELAB_HOME": tmp_path / "home", "DATABASE_URL": None}


def on_a_full_disk(size, *arguments, **env):
    """No file may grow beyond `size` bytes."""
    result = subprocess.run(
        [*TROPELAB, *map(str, arguments)],
        env=environment(**env, PYTHONDONTWRITEBYTECODE=1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def test_a_full_disk_is_named_and_does_no_lasting_harm(env, toy):
    home = env["TROPELAB_HOME"]
    assert f"{home}/secret: File too large" in on_a_full_disk(0, "load_study", EXAMPLE, **env)
    message = on_a_full_disk(50_000, "load_study", EXAMPLE, **env)
    assert f"cannot use the database {home}/tropelab.sqlite3" in message
    assert "free space" in message
    interpret = ["interpret", "a1 n1", "--model", "baseline", *flags(toy)]
    assert f"{home}/cache/vectors-" in on_a_full_disk(5000, *interpret, **env)

    assert "Saved the draft" in succeed("load_study", EXAMPLE, **env)
    assert "cannot copy the database" in on_a_full_disk(50_000, "backup", "out/saved", **env)
    assert list(Path("out").iterdir()) == []


def test_a_data_folder_that_cannot_be_written_is_named(env):
    (env["TROPELAB_HOME"] / "migrate.lock").mkdir(parents=True)  # Which stops root too.
    assert f"{env['TROPELAB_HOME']}/migrate.lock" in refused("status", "trial", **env)


def test_a_damaged_database_is_named(env):
    env["TROPELAB_HOME"].mkdir()
    (env["TROPELAB_HOME"] / "tropelab.sqlite3").write_text("something else")
    assert "tropelab.sqlite3: file is not a database" in refused("status", "trial", **env)


def test_an_argument_that_is_not_utf8_is_shown(env):
    message = refused("status", os.fsdecode(b"caf\xe9"), **env)
    assert r'the argument "caf\xe9" is not UTF-8 text' in message
