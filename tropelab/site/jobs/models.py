from typing import ClassVar

from django.apps import apps
from django.db import models, transaction
from django.db.models.functions import Now

from tropelab.errors import Message


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.WAITING, State.RUNNING)
    TASK: ClassVar[str]
    QUEUE: ClassVar[str]
    objects: ClassVar[models.Manager]

    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    due_at = models.DateTimeField(db_default=Now(), help_text="When to send it again.")
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        abstract = True

    @staticmethod
    def kinds() -> list[type[Job]]:
        return [model for model in apps.get_models() if issubclass(model, Job)]

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def problem(self) -> Message:
        return Message.restored(self.error)

    def finish(self) -> bool:
        """Call it in the transaction that stores the result, and store only if it is true."""
        return self._close(self.State.DONE)

    def fellows(self) -> models.QuerySet:
        """The jobs that whatever fails this one would fail too. A bad item fails no job."""
        return type(self).objects.none()

    @transaction.atomic
    def fail(self, error: str) -> bool:
        if failed := self._close(self.State.FAILED, error):
            self.fellows().filter(state=self.State.WAITING).update(state=self.State.CANCELLED)
        return failed

    def _close(self, state: str, error: str = "") -> bool:
        still_open = type(self).objects.filter(pk=self.pk, state__in=self.OPEN)
        return bool(still_open.update(state=state, error=error))


class Worker(models.Model):
    """A worker's sign of life. It is kept here so that asking for it needs no broker."""

    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=20)
    has_gpu = models.BooleanField(default=False, help_text="It was started to demand one.")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
