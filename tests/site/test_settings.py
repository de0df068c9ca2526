import subprocess
import sys

import pytest

from tests.support.helpers import environment, run
from tropelab import home
from tropelab.errors import UserError
from tropelab.site import environment as settings_from


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", ""),
        ("DATABASE_URL", "postgres://user:hunter2@localhost"),
        ("DATABASE_URL", "postgres://user:hunter2@localhost:port/db"),
        ("DATABASE_URL", "mysql://localhost/db"),
        ("REDIS_URL", "localhost:6379"),
        ("TROPELAB_DEBUG", "maybe"),
        ("TROPELAB_SECRET_KEY", "hunter2"),
        ("TROPELAB_URL", "lab.example.org"),
        ("TROPELAB_HOME", ""),
    ],
)
def test_a_wrong_setting_is_an_error_that_names_it(name, value):
    result = run("export", "anything", **{name: value})
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: {name}")
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(("value", "meaning"), [("False", False), ("0", False), ("TRUE", True)])
def test_false_is_false(monkeypatch, value, meaning):
    monkeypatch.setenv("TROPELAB_DEBUG", value)
    assert settings_from.flag("TROPELAB_DEBUG") is meaning


def test_each_data_folder_generates_and_keeps_a_private_secret(monkeypatch, tmp_path):
    secrets = []
    for name in ("one", "two", "one"):
        monkeypatch.setenv("TROPELAB_HOME", str(tmp_path / name))
        secrets.append(home.secret())
    assert secrets[0] == secrets[2] != secrets[1]
    assert (tmp_path / "one" / "secret").stat().st_mode & 0o077 == 0


def test_a_data_folder_that_cannot_be_made_is_explained(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TROPELAB_HOME", str(tmp_path / "file" / "home"))
    with pytest.raises(UserError, match="TROPELAB_HOME"):
        home.folder()


def test_the_migrations_match_the_models(transactional_db):
    assert run("makemigrations", "--check", "--dry-run").returncode == 0


def test_a_fresh_interpreter_serves_a_page_without_heavy_libraries(transactional_db, open_study):
    open_study()
    script = """
import sys, django
django.setup()
from django.test import Client
assert "May we?" in Client(SERVER_NAME="localhost").get("/s/trial/").text
print(*{"torch", "pandas", "matplotlib", "transformers"} & set(sys.modules))
"""
    env = environment(DJANGO_SETTINGS_MODULE="tropelab.site.settings")
    assert subprocess.check_output([sys.executable, "-c", script], env=env).strip() == b""
