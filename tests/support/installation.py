"""A data folder and a database of a test's own, used only through the `tropelab` command."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.helpers import ROOT, environment, run, succeed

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
