"""The servers that benchmarks start, all on this machine."""

import json
import os
import secrets
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import psycopg

from benchmarks.common import SERVER
from tests.support.network import free_port, listening, wait_until

__all__ = ["background", "free_port", "postgres", "prolific", "wait_for_port"]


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


@contextmanager
def prolific(people):
    """A stand-in that lists these people's submissions. It gives its address."""
    rows = [{"id": who, "participant_id": who, "status": "APPROVED"} for who in people]

    class Listing(BaseHTTPRequestHandler):
        def do_GET(self):
            query = dict(parse_qsl(urlsplit(self.path).query))
            size, page = (int(query.get(key, 1)) for key in ("page_size", "page"))
            body = {"results": rows[(page - 1) * size : page * size], "maximum_allowed_time": 30}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Listing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/api/v1/"
        finally:
            server.shutdown()
