"""Settings read from the environment. One that is present but wrong is an error."""

import os
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url

from tropelab import home
from tropelab.errors import UserError

SQLITE_FILE = "tropelab.sqlite3"


def flag(name: str) -> bool:
    value = os.environ.get(name, "false").lower()
    if value not in ("true", "false", "1", "0"):
        raise UserError(f"{name} must be true or false")
    return value in ("true", "1")


def url(name: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if name not in os.environ:
        return None
    # The message never repeats the value, which may hold a password.
    wrong = UserError(f"{name} must look like {example}, or be unset")
    try:
        parts = urlsplit(os.environ[name])
        _ = parts.port
    except ValueError:
        raise wrong from None
    if parts.scheme not in schemes or not (parts.hostname or parts.path.strip("/")):
        raise wrong
    return parts


def public_url() -> SplitResult | None:
    parts = url("TROPELAB_URL", ("http", "https"), "https://lab.example.org")
    if parts and (not parts.hostname or parts.path.strip("/") or parts.query):
        raise UserError("TROPELAB_URL must be a host without a path, like https://lab.example.org")
    return parts


def secret_key() -> str:
    key = os.environ.get("TROPELAB_SECRET_KEY")
    if key is not None and len(key) < 50:
        raise UserError("TROPELAB_SECRET_KEY must be at least 50 random characters, or be unset")
    return key or home.secret()


def database() -> dict[str, Any]:
    example = "postgres://user:password@host/database"
    parts = url("DATABASE_URL", ("postgres", "postgresql"), example)
    if parts is None:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(home.folder() / SQLITE_FILE),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A writer takes the lock at BEGIN, where SQLite can wait for it.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": (
                    # A commit is on the disk, and an erased participant is not.
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
                ),
            },
        }
    if not parts.path.strip("/"):
        raise UserError(f"DATABASE_URL names no database; it must look like {example}")
    config = dj_database_url.parse(
        os.environ["DATABASE_URL"], conn_max_age=None, conn_health_checks=True
    )
    # A statement that a connection repeats is planned once. It can have 65,535 parameters.
    options = {"connect_timeout": 10, "server_side_binding": True, "prepare_threshold": 2}
    return {**config, "OPTIONS": options | config.get("OPTIONS", {})}
