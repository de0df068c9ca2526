from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from survey.models import Study
from tropelab.site.management import base
from tropelab.site.processes import spawn_worker
lazy from dashboard.accounts import setup_path
lazy from survey.recruiting.links import base_url, study_link
lazy from tropelab.site.database import ensure_database
lazy from tropelab.site.server import claim, serve


class Command(base.Command):
    help = "Start the production web server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--workers", type=base.positive, help="default: two a core, up to 8")
        parser.add_argument(
            "--no-worker", action="store_true", help="without Redis, start no worker either"
        )

    def handle(self, *, host: str, port: int, workers: int | None, **options: Any) -> None:
        ensure_database()
        address, url = claim(host, port), base_url(port)
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
            self.remark("Other machines are refused until TROPELAB_URL names this one's address.")
        self.say("Serving until Ctrl+C.", f"  Dashboard: {url}/")
        if path := setup_path():
            self.say(f"  Create the administrator's account: {url}{path}")
        for study in Study.objects.filter(status=Study.Status.OPEN, rehearses=None):
            self.say(f"  Take the study: {study_link(study, url)}")
        self.stdout.flush()
        if not (settings.REDIS_URL or options["no_worker"]):
            spawn_worker()
        serve(address, port, workers)
