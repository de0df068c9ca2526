"""Keeps the code and the database's schema in step.

Two rules see to that, and cost a page nothing. The schema changes only while no other program is
connected, and each new connection first checks that this code knows the schema.
"""

import pkgutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from tropelab import home
from tropelab.errors import UserError, listing

ADVISORY_LOCK = 0x7472_6F70
PATIENCE_SECONDS = 3  # For another connection to end.
MOVE_TABLE = "tropelab_move"  # moving.py leaves it in a SQLite database that is not to be used.
STOP_OTHERS = "stop every Tropelab server and worker, close any database client, and try again"

# Those that wait for our lock have yet to check the schema, and do so once it has changed.
OTHERS_CONNECTED = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = session_user AND pid <> pg_backend_pid()
    AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)
"""


def watch_connections() -> None:
    """Lists the migrations at the start, since an upgrade may replace the files under a server."""
    known = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }
    connection_created.connect(partial(_admit, known), weak=False, dispatch_uid=__name__)


def _admit(known: set[tuple[str, str]], connection: BaseDatabaseWrapper, **_: Any) -> None:
    try:
        if connection.vendor == "postgresql":  # Waits for a migration, as SQLite does by itself.
            connection.cursor().execute("SELECT pg_advisory_xact_lock_shared(%s)", [ADVISORY_LOCK])
        elif MOVE_TABLE in connection.introspection.table_names():
            raise OperationalError(
                "it has been handed over to PostgreSQL, so set DATABASE_URL; "
                "if `move_to_postgres` was interrupted, run that again first"
            )
        if unknown := MigrationRecorder(connection).applied_migrations().keys() - known:
            names = listing(sorted(".".join(key) for key in unknown), 3)
            raise OperationalError(f"a newer version has migrated it ({names}); upgrade Tropelab")
    except BaseException:
        connection.close()  # Or the next query would use it unchecked.
        raise


def ensure_database() -> None:
    """Applies any migrations, so that no user has to run `migrate`."""
    with one_at_a_time():
        if is_behind():
            call_command("migrate", verbosity=0, skip_checks=True)


def empty_the_log() -> None:
    """SQLite overwrites what is deleted, but its write-ahead log holds the earlier pages."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def changing_schema() -> Iterator[None]:
    """One transaction, with no other program connected. Enter it inside `one_at_a_time`.

    By itself Django commits some migrations before it records them, and cannot resume in between.
    """
    # SQLite's foreign keys can be switched off only outside a transaction.
    with _alone(), connection.constraint_checks_disabled(), transaction.atomic():
        yield


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Of several processes that start together, one migrates and the others wait. It may nest."""
    if connection.vendor == "sqlite":
        with FileLock(home.folder() / "migrate.lock", is_singleton=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


@contextmanager
def _alone() -> Iterator[None]:
    in_use = UserError(f"the database cannot be migrated while it is in use; {STOP_OTHERS}")
    if not MigrationRecorder(connection).has_table():  # No version is at work on an empty one.
        yield
    elif connection.vendor == "postgresql":
        deadline = time.monotonic() + PATIENCE_SECONDS
        with connection.cursor() as cursor:
            while cursor.execute(OTHERS_CONNECTED).fetchone()[0]:
                if time.monotonic() > deadline:
                    raise in_use
                time.sleep(0.1)
        yield
    else:
        try:
            if not lock_out_others(connection.connection):
                raise in_use
            yield
        finally:
            connection.close()


def lock_out_others(sqlite: sqlite3.Connection) -> bool:
    """Takes the file until this connection closes, and says whether that worked.

    In WAL mode even an idle connection holds a shared lock (sqlite.org/walformat.html).
    """
    try:
        sqlite.executescript(
            f"PRAGMA busy_timeout={PATIENCE_SECONDS * 1000}; PRAGMA locking_mode=EXCLUSIVE;"
            "BEGIN EXCLUSIVE; COMMIT"
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
