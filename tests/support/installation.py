"""A data folder and a database of a test's own, used only through the `tropelab` command."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psycopg
import pytest

from tests.support.helpers import ROOT, TROPELAB, environment, run, succeed

needs_postgres = pytest.mark.skipif(
    "DATABASE_URL" not in os.environ, reason="DATABASE_URL is not set"
)
EXAMPLE = ROOT / "tropelab" / "examples" / "summaries" / "study.toml"

KILLER = """
import os, pkgutil, signal, sys, django
from tropelab.cli import main
django.setup()
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
main()
"""


@contextmanager
def running(log, *arguments, **env):
    """A command that runs in the log's folder until it is killed, with all that it started."""
    with log.open("wb") as file:
        process = subprocess.Popen(
            [*TROPELAB, *map(str, arguments)],
            env=environment(**env),
            cwd=log.parent,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    process.log = log
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def connect(env):
    if "DATABASE_URL" in env:
        return closing(psycopg.connect(env["DATABASE_URL"], autocommit=True))
    return closing(sqlite3.connect(env["TROPELAB_HOME"] / "tropelab.sqlite3", isolation_level=None))


def refused(*arguments, **env):
    """The message of a command that must fail with one."""
    result = run(*arguments, **env)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def kill_at(function, *arguments, settings="tropelab.site.settings", **env):
    """Runs a command, which is killed when it calls the function of that dotted name."""
    result = subprocess.run(
        [sys.executable, "-c", KILLER, function, *map(str, arguments)],
        env=environment(DJANGO_SETTINGS_MODULE=settings, **env),
    )
    assert result.returncode == -signal.SIGKILL


def rehearsed(**env):
    succeed("load_study", EXAMPLE, **env)
    succeed("simulate", "summaries", **env)
    return contents(**env)


def contents(**env):
    tables = ([], ["--participants"])
    return [succeed("export", "summaries-simulated", *table, **env) for table in tables]
