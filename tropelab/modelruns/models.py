from django.db import models

from tropelab.jobs.models import Job
from tropelab.survey.models import System


class Run(models.Model):
    """The making of one system's candidates. It starts over when any of its inputs changes."""

    system = models.OneToOneField(System, models.CASCADE, related_name="run")
    file_hashes = models.JSONField(help_text="By option, for those that name a file.")
    code_version = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"run of {self.system}"


class Chunk(Job):
    TASK = "tropelab.modelruns.tasks.run_chunk"
    QUEUE = "models"

    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks")
    item_ids = models.JSONField()

    def __str__(self) -> str:
        return f"chunk {self.id}"
