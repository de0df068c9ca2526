import io
import zipfile

from django.conf import settings
from django.db import models, transaction

from survey.models import Study
from tropelab.errors import counted
from tropelab.site.database import empty_the_log
from tropelab.site.jobs.models import Job


class Report(Job):
    """An analysis that a worker makes. Its files are kept here, since the two share no disk."""

    TASK = "analysis.tasks.make_report"
    QUEUE = "analyses"

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="reports")
    rehearsal = models.BooleanField(default=False, help_text="Of simulated participants.")
    # In place of a study: someone's file, until it has been analysed.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    upload = models.BinaryField(default=b"")
    reading = models.JSONField(default=dict)  # How to read it, and under "asked" any options.
    reference = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True, help_text="When the worker took the ratings.")
    finding = models.TextField(blank=True)
    archive = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"report {self.id}"

    def changes_since(self) -> list[str]:
        """What has happened to the study's ratings that this report does not know of."""
        if self.study is None or self.rehearsal or self.state != self.State.DONE:
            return []
        # For a report of 0.1.0, only the time at which it was asked for is known.
        since = self.read_at or self.created_at
        finished = self.study.visits.filter(finished_at__gt=since).count()
        decisions = self.study.events.filter(at__gt=since).exclude(decided_on=None)
        decided = decisions.values("decided_on").order_by().distinct().count()
        counts = {"finished": finished, "excluded or restored": decided}
        return [f"{counted(n, 'participant')} {what}" for what, n in counts.items() if n]

    def finish(self) -> bool:
        self._forget_upload()
        return super().finish()

    @transaction.atomic
    def fail(self, error: str) -> bool:
        self._forget_upload()
        return super().fail(error)

    def _forget_upload(self) -> None:
        """The file may hold workers' IDs, and so may the conditions on its rows."""
        kept = {key: value for key, value in self.reading.items() if key == "name"}
        Report.objects.filter(id=self.id).update(upload=b"", reading=kept)
        if self.study_id is None:
            transaction.on_commit(empty_the_log)

    def files(self, *names: str) -> dict[str, bytes]:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            return {name: archive.read(name) for name in names or archive.namelist()}
