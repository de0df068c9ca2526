"""Statements that run so often that building them through the ORM costs more than they do."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model

MOST_PARAMETERS = 990  # Older SQLite libraries take no more than 999.


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """`bulk_create` without model instances, for numbers and text."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    marks, size = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(rows) > size:
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        for batch in (rows[at : at + size] for at in range(0, len(rows), size)):
            values = ", ".join([marks] * len(batch))
            cursor.execute(f"INSERT INTO {table} VALUES {values}", list(chain(*batch)))
