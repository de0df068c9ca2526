import io
import zipfile

from django.conf import settings
from django.db import models, transaction

from tropelab.jobs.models import Job
from tropelab.survey.models import Study


class Report(Job):
    """An analysis that a worker makes. Its files are kept here, since the two share no disk."""

    TASK = "tropelab.analysis.tasks.make_report"
    QUEUE = "analyses"

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="reports")
    rehearsal = models.BooleanField(default=False, help_text="Of simulated participants.")
    # In place of a study: someone's file, until it has been analysed, and how to read it.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    upload = models.BinaryField(default=b"")
    reading = models.JSONField(default=dict)
    reference = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finding = models.TextField(blank=True)
    archive = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"report {self.id}"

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

    def files(self, *names: str) -> dict[str, bytes]:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            return {name: archive.read(name) for name in names or archive.namelist()}
