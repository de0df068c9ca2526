from django.conf import settings
from django.db import models

from survey.models import Item, Scorer, System
from tropelab.site.jobs.models import Job


class Run(models.Model):
    """The making of one system's candidates. It starts over when any of its inputs changes."""

    system = models.OneToOneField(System, models.CASCADE, related_name="run")
    file_hashes = models.JSONField(help_text="By option, for those that name a file.")
    version = models.PositiveIntegerField(default=1, help_text="Of the system's answers.")
    created_at = models.DateTimeField(auto_now_add=True)
    replaces = models.BooleanField(
        default=False, help_text="The system has earlier candidates, which stay until it is whole."
    )
    provenance = models.JSONField(default=dict, help_text="The system's next, while it replaces.")

    def __str__(self) -> str:
        return f"run of {self.system}"


class Replacement(models.Model):
    """One item's new candidates, which wait here until their run has done every item."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="replacements")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    candidates = models.JSONField(help_text="Pairs of a text and its score, from the best.")
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"replacement for {self.item}"


class ItemJob(Job):
    """A model's work on some of a study's items."""

    QUEUE = "models"

    item_ids = models.JSONField()
    size = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def near(self, study_id: int) -> models.QuerySet[Item]:
        """Its items and those between. A range is far quicker to ask for than hundreds of IDs."""
        span = min(self.item_ids), max(self.item_ids)
        return Item.objects.filter(study=study_id, id__range=span).order_by()


class Chunk(ItemJob):
    TASK = "modelruns.tasks.run_chunk"

    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks")

    def __str__(self) -> str:
        return f"chunk {self.id}"

    def fellows(self) -> models.QuerySet:
        return Chunk.objects.filter(run=self.run_id)


class ScoreChunk(ItemJob):
    TASK = "modelruns.tasks.run_score_chunk"

    scorer = models.ForeignKey(Scorer, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"chunk {self.id} of {self.scorer}"

    def fellows(self) -> models.QuerySet:
        return ScoreChunk.objects.filter(scorer=self.scorer_id)


class Probe(Job):
    """One metaphor that a researcher tries."""

    TASK = "modelruns.tasks.run_probe"
    QUEUE = "models"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    phrase = models.CharField(max_length=200)
    model_names = models.JSONField()
    readings = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.phrase
