"""Brings the database up to date, so that no user has to run `migrate`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from tropelab import home
from tropelab.errors import UserError

ADVISORY_LOCK = 0x7472_6F70


def ensure_database() -> None:
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise UserError(f"cannot use the database: {str(error).strip()}") from error


@contextmanager
def _alone() -> Iterator[None]:
    """Of several processes that start together, one migrates and the others wait."""
    if connection.vendor == "sqlite":
        with FileLock(home.folder() / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
