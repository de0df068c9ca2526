"""Copies of the whole database: a backup, and the move from SQLite to PostgreSQL."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DatabaseError, connection

from tropelab import home
from tropelab.database import ensure_database
from tropelab.environment import SQLITE_FILE
from tropelab.errors import UserError
from tropelab.survey.models import Study

# Migrating makes the first two anew; the rest matter only to a running server.
NOT_MOVED = ("contenttypes", "auth.permission", "sessions", "axes", "jobs")


def back_up(path: Path) -> None:
    """Copying the file itself would miss what is still in SQLite's write-ahead log."""
    if connection.vendor != "sqlite":
        raise UserError("back up PostgreSQL with pg_dump; docs/deployment.md has the command")
    _require_sqlite_file()
    try:
        path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise UserError(f"cannot create {path}: {error.strerror}") from error
    try:
        connection.cursor().execute("VACUUM INTO %s", [str(path)])
    except DatabaseError as error:
        path.unlink()
        raise UserError(f"cannot write {path}: {error}") from error


def move_to_postgres() -> int:
    if connection.vendor != "postgresql":
        raise UserError("set DATABASE_URL to the PostgreSQL database to move to")
    _require_sqlite_file()
    ensure_database()
    if Study.objects.exists() or User.objects.exists():
        raise UserError("the PostgreSQL database is not empty, and its rows would be overwritten")
    on_sqlite = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    with tempfile.TemporaryDirectory(dir=home.folder()) as folder:
        dump = str(Path(folder, "all.jsonl.gz"))
        dumping = ["dumpdata", "--natural-foreign", "--format=jsonl", f"--output={dump}"]
        for arguments in (["migrate", "-v0"], [*dumping, *(f"-e{name}" for name in NOT_MOVED)]):
            command = [sys.executable, "-P", "-m", "tropelab", *arguments]
            if subprocess.run(command, env=on_sqlite).returncode:
                raise UserError("the SQLite database could not be read; nothing was copied")
        call_command("loaddata", dump, verbosity=0)  # In one transaction.
    return Study.objects.count()


def _require_sqlite_file() -> None:
    if not (home.folder() / SQLITE_FILE).exists():
        raise UserError(f"there is no database in {home.folder()}")
