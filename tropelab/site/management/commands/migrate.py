from contextlib import nullcontext
from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from tropelab.site.database import changing_schema, is_behind, one_at_a_time


class Command(migrate.Command):
    help = "Upgrade the database, wholly or not at all. No server or worker may be running."

    def handle(self, *args: Any, **options: Any) -> None:
        with one_at_a_time():
            only_looks = options["plan"] or options["check_unapplied"]
            may_change = not only_looks and (options["app_label"] or is_behind())
            with changing_schema() if may_change else nullcontext():
                super().handle(*args, **options)

    def migration_progress_callback(
        self, action: str, migration: Any = None, fake: bool = False
    ) -> None:
        if action == "apply_success":
            # As a commit would: PostgreSQL alters no table that has deferred checks pending.
            connection.check_constraints()
        super().migration_progress_callback(action, migration, fake)
