"""The production web server: Granian, which reads requests without tying up a Python thread."""

import multiprocessing
import os
import resource
import socket
from collections.abc import Callable
from contextlib import suppress

from django.core.wsgi import get_wsgi_application
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from tropelab.errors import UserError
from tropelab.site.processes import end_with

THREADS = 2  # In each process, with a database connection each. More would queue for Python's lock.
WAITING_REQUESTS = 4096  # In each process. Beyond it, a request is answered with 503.


def claim(host: str, port: int) -> str:
    """The address to listen on. Granian would share a port that is in use, so we try it first."""
    try:
        if not 0 < port < 2**16:
            raise OSError("ports run from 1 to 65535")
        family, kind, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.socket(family, kind) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
    except OSError as error:
        raise UserError(f"cannot listen on {host}:{port} ({error}); try another --port") from error
    return str(address[0])


def application() -> Callable:
    if parent := multiprocessing.parent_process():
        end_with(parent.pid)
    return get_wsgi_application()


def serve(address: str, port: int, workers: int | None = None) -> None:
    # A crowd needs more open connections than the usual allowance of 256 or 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard)), hard))
    Granian(
        f"{__name__}:application",
        interface=Interfaces.WSGI,
        address=address,
        port=port,
        workers=workers or 2 * min(os.cpu_count() or 1, 4),
        blocking_threads=THREADS,
        backlog=WAITING_REQUESTS,
        backpressure=WAITING_REQUESTS,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve(target_loader=application, wrap_loader=False)  # Granian's adds the current folder.
