"""The Celery app. Redis is its broker; without Redis, workers take jobs from the database."""

from celery import Celery
from django.conf import settings

app = Celery("tropelab")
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
app.autodiscover_tasks()
