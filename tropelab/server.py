"""The production web server."""

import os
import socket
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from tropelab.errors import UserError


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Callable:
        _ = get_resolver().url_patterns  # Imports the views once, before the fork.
        return get_wsgi_application()


def listen(host: str, port: int) -> socket.socket:
    """Takes the port before anything is promised, so that a refusal is a clear error."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(f"cannot listen on {host}:{port} ({error}); try another --port") from error


def serve(listener: socket.socket, workers: int | None = None) -> None:
    connections.close_all()  # A connection must not cross the fork.
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers or min(os.cpu_count() or 1, 4),
        "worker_class": "gthread",
        "threads": 4,
        "preload_app": True,
        "logconfig_dict": settings.LOGGING,
        "graceful_timeout": 5,
    }
    Server(options).run()
