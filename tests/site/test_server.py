import socket

import httpx
import pytest

from tests.support.helpers import run
from tests.support.network import free_port, listening, wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def test_stalled_connections_hold_nobody_up(open_study, server):
    open_study()
    port = int(server.rpartition(":")[2])
    stalled = [socket.create_connection(("127.0.0.1", port)) for _ in range(100)]
    for connection in stalled[::2]:
        connection.sendall(b"GET /s/trial/ HTTP/1.1\r\nHost: loc")
    assert "May we?" in httpx.get(f"{server}/s/trial/", timeout=20).text
    for connection in stalled:
        connection.close()


def test_a_port_in_use_is_refused(server):
    result = run("serve", "--port", server.rpartition(":")[2])
    assert (result.returncode, "try another --port" in result.stderr) == (1, True)


def test_a_killed_server_leaves_no_process_on_its_port(start):
    port = free_port()
    process = start("serve", "--port", port, "--no-worker")
    wait_until(lambda: listening(port))
    assert httpx.get(f"http://127.0.0.1:{port}/s/none/").status_code == 404
    process.kill()
    wait_until(lambda: not listening(port), 5)
