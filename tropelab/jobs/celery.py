"""The Celery app: on Redis when there is one, and otherwise on files in the data folder."""

from celery import Celery
from django.conf import settings

from tropelab import home

app = Celery("tropelab")
app.conf.update(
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
if settings.REDIS_URL:
    app.conf["broker_url"] = settings.REDIS_URL
    app.conf.broker_transport_options = settings.BROKER_OPTIONS
else:
    app.conf["broker_url"] = "filesystem://"
    app.conf.broker_transport_options = {
        "data_folder_in": str(home.folder("queue", "messages")),
        "data_folder_out": str(home.folder("queue", "messages")),
        "control_folder": str(home.folder("queue", "control")),
        "polling_interval": 0.2,
    }
app.autodiscover_tasks()
