"""The servers that benchmarks start, all on this machine."""

import os
import secrets
import signal
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psycopg

from tests.support.network import free_port, listening, wait_until

__all__ = ["background", "free_port", "postgres", "wait_for_port"]

SERVER = os.environ.get("DATABASE_URL", "postgres://postgres@127.0.0.1/postgres")


@contextmanager
def postgres():
    """The URL of a new database beside DATABASE_URL's, dropped afterwards."""
    name = f"tropelab_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(SERVER, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(SERVER)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def background(command, **options):
    options.setdefault("stdout", subprocess.DEVNULL)
    child = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def wait_for_port(port):
    wait_until(lambda: listening(port), 60)
