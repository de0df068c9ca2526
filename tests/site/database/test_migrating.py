import os
import subprocess

import httpx
import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection

from tests.support.helpers import ROOT, TROPELAB, environment, hidden_fields, succeed
from tests.support.installation import connect, kill_at, refused
from tests.support.network import free_port, listening, wait_until
from tropelab import home

NEWER = "tests.site.database.newer.settings"


@pytest.fixture
def env(request, tmp_path, study_file):
    """An installation with an open study, on this test run's kind of database."""
    env = {"TROPELAB_HOME": tmp_path / "home", "PYTHONPATH": ROOT}
    if "DATABASE_URL" in os.environ:
        env["DATABASE_URL"] = request.getfixturevalue("new_database")()
    succeed("load_study", study_file(), **env)
    succeed("launch", "trial", **env)
    return env


def count(table, env):
    with connect(env) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_killed_migration_changes_nothing_and_the_next_commands_complete_it(env):
    before = succeed("export", "trial", "--candidates", **env)
    for moment in (
        "django.db.migrations.recorder.MigrationRecorder.record_applied",
        "django.db.migrations.operations.AddField.database_forwards",
    ):
        kill_at(moment, "status", "trial", settings=NEWER, **env)
    assert succeed("export", "trial", "--candidates", **env) == before

    arguments = [*TROPELAB, "export", "trial", "--candidates", "--settings", NEWER]
    together = [
        subprocess.Popen(arguments, env=environment(**env), stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    assert [process.communicate()[0] for process in together] == [before] * 3
    assert count("newer_note", env) == 1


def test_no_command_uses_a_newer_database(env):
    succeed("migrate", "--settings", NEWER, **env)
    for arguments in (["close", "trial"], ["flush", "--no-input"], ["migrate"]):
        assert 'a newer version has migrated it ("newer.0001_initial"' in refused(*arguments, **env)
    assert count("survey_study WHERE status = 'open'", env) == 1


def test_nothing_is_migrated_under_a_running_server(env, start):
    server = start("serve", "--port", port := free_port(), "--workers", 1, "--no-worker", **env)
    wait_until(lambda: listening(port))
    assert "while it is in use" in refused("status", "trial", "--settings", NEWER, **env)
    assert "No migrations to apply" in succeed("migrate", **env)
    link = f"http://127.0.0.1:{port}/s/trial/"
    form = hidden_fields(httpx.get(link, timeout=30)) | {"consent": "yes"}
    assert httpx.post(link, data=form).status_code == 303
    server.terminate()
    server.wait(20)
    succeed("status", "trial", "--settings", NEWER, **env)
    assert (count("survey_visit", env), count("newer_note", env)) == (1, 1)


def test_an_idle_connection_such_as_an_older_versions_is_noticed(env):
    with connect(env) as database:
        database.execute("SELECT 1 FROM survey_study").fetchall()
        assert "while it is in use" in refused("migrate", "--settings", NEWER, **env)


@pytest.mark.django_db(transaction=True)
def test_a_process_that_was_away_during_a_migration_stays_out():
    connection.close()
    with connect(environment() | {"TROPELAB_HOME": home.folder()}) as other:
        other.execute(
            "INSERT INTO django_migrations (app, name, applied) "
            "VALUES ('survey', '9999_later', '2030-01-01')"
        )
        try:
            for _ in range(2):
                with pytest.raises(OperationalError, match="a newer version"):
                    User.objects.create_user("someone")
        finally:
            other.execute("DELETE FROM django_migrations WHERE name = '9999_later'")
    assert not User.objects.exists()
