"""A copy of the SQLite database, made while it is in use."""

import os
import sqlite3
from pathlib import Path

from django.db import connection

from tropelab import home
from tropelab.errors import UserError
from tropelab.site.environment import SQLITE_FILE
from tropelab.tables.write import replacing


def back_up(path: Path) -> None:
    if connection.vendor != "sqlite":
        raise UserError("back up PostgreSQL with pg_dump; docs/deployment.md has the command")
    sqlite_file()
    if os.path.lexists(path):
        raise UserError(f"cannot create {path}: File exists")
    connection.ensure_connection()
    snapshot(connection.connection, path)


def snapshot(sqlite: sqlite3.Connection, path: Path) -> None:
    """Copying the file itself would miss what is still in SQLite's write-ahead log."""
    with replacing(path) as draft:
        os.fchmod(draft.fileno(), 0o600)
        try:
            sqlite.execute("VACUUM INTO ?", [draft.name])
        except sqlite3.DatabaseError as error:
            raise UserError(f"cannot copy the database to {path}: {error}") from error
        os.fsync(draft.fileno())


def sqlite_file() -> Path:
    if not (path := home.folder() / SQLITE_FILE).exists():
        raise UserError(f"there is no database in {home.folder()}")
    return path
