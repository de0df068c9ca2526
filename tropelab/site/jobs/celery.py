"""The Celery app. Redis is its broker; without Redis, workers take jobs from the database."""

from types import ModuleType
from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader
from celery.signals import task_prerun, worker_init
from django.conf import settings
from django.db import close_old_connections


class Loader(AppLoader):
    """Celery's own would look in the current folder first."""

    def import_from_cwd(self, module: str, *arguments: Any, **keywords: Any) -> ModuleType:
        return self.import_module(module)


# Its fix-up for Django would put the current folder on the path for good.
app = Celery("tropelab", loader=Loader, fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL,
    broker_transport_options=settings.BROKER_OPTIONS,
    accept_content=["json"],
    task_serializer="json",
    task_ignore_result=True,
    # A worker holds one message at a time, so that the rest are there for other workers.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)
app.autodiscover_tasks(settings.APPS)


@worker_init.connect
def _renew_connections(**_: Any) -> None:
    """As Django does around a request, so that a worker outlasts a database's restart."""
    task_prerun.connect(close_old_connections)
