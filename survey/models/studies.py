"""What a study shows: its design, items, systems and candidates."""

from django.db import models
from django.db.models import Q

from tropelab.tables.items import ItemRow
lazy from survey.design.spec import Design


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(max_length=80, unique=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    design_data = models.JSONField()
    participants = models.PositiveIntegerField(help_text="Usable participants wanted.")
    max_completions = models.PositiveIntegerField(help_text="Cap on people who must be paid.")
    has_own_cap = models.BooleanField(
        default=False, help_text="The researcher chose the cap, so it does not follow the size."
    )
    time_limit = models.PositiveIntegerField(
        null=True, blank=True, help_text="The minutes that Prolific allows, at the latest sync."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    launched_at = models.DateTimeField(null=True, blank=True)

    # Simulated participants only ever take a copy, so they cannot mix with real ones.
    rehearses = models.OneToOneField(
        "self", models.CASCADE, null=True, blank=True, related_name="rehearsal"
    )
    simulation = models.JSONField(null=True, blank=True)

    # Kept under the study's lock by places.py, so that an arrival counts no rows.
    arrivals = models.PositiveIntegerField(default=0)
    held = models.PositiveIntegerField(default=0)
    usable = models.PositiveIntegerField(default=0)
    completions = models.PositiveIntegerField(default=0)
    screened_out = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    @property
    def dated(self) -> str:
        """Tells it from an earlier study of that slug. A simulated copy has its original's date."""
        return f"{self} (of {(self.rehearses or self).created_at:%Y-%m-%d %H:%M:%S} UTC)"

    @property
    def design(self) -> Design:
        return Design.model_validate(self.design_data)

    @property
    def title(self) -> str:
        return self.design_data["title"]

    @property
    def cap(self) -> int | None:
        """The most people who must be paid. With a recruiter that is not ours to enforce."""
        return None if self.design.recruiter.keeps_quota else self.max_completions

    @property
    def paid(self) -> int:
        """How many people have had to be paid, in full or in part. The cap counts them all."""
        return self.completions + self.screened_out

    @property
    def screening_limit(self) -> int | None:
        """Where there is no cap, it pauses whenever this many more have been screened out."""
        design = self.design
        if not (design.screening and design.recruiter.keeps_quota):
            return None
        return design.screening_limit or self.participants

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_collecting(self) -> bool:
        return self.status != self.Status.CLOSED and self.usable < self.participants

    @property
    def is_simulated(self) -> bool:
        return self.rehearses_id is not None


class RetiredSlug(models.Model):
    """The slug of a deleted study. Its links are still about, and must not open another."""

    slug = models.SlugField(max_length=80, primary_key=True)
    was_launched = models.BooleanField()

    def __str__(self) -> str:
        return self.slug


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    text = models.TextField()
    target = models.TextField(blank=True)
    source = models.TextField(blank=True)
    context = models.TextField(blank=True)
    group = models.TextField(blank=True)
    condition = models.TextField(blank=True)
    carried = models.JSONField(default=dict, blank=True, help_text="Its table's other columns.")
    dropped = models.TextField(blank=True, help_text="Why participants do not see it.")
    # For assignment, whose terms taking/coverage.py explains. A stratum is a numbered condition.
    stratum = models.PositiveIntegerField(default=0)
    coverage = models.PositiveIntegerField(default=0, help_text="Held and usable places.")
    tally = models.JSONField(default=dict, blank=True, help_text="Those places, by cell.")
    turn = models.FloatField(default=0)
    lottery = models.BigIntegerField(default=1)

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(
                fields=["study", "stratum", "turn", "lottery"],
                condition=Q(dropped=""),
                name="queue",
            )
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def row(self) -> ItemRow:
        own = (self.text, self.target, self.source, self.context, self.group, self.condition)
        return ItemRow(*own, tuple(sorted(self.carried.items())))


class System(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    options = models.JSONField(null=True, blank=True, help_text="None if made elsewhere.")
    provenance = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_system_a_name")]

    def __str__(self) -> str:
        return self.name


class Candidate(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="candidates", db_index=False)
    system = models.ForeignKey(System, models.CASCADE, related_name="candidates")
    rank = models.PositiveSmallIntegerField()
    text = models.TextField()
    score = models.FloatField(null=True, blank=True)
    carried = models.JSONField(null=True, blank=True, help_text="Its table's other columns.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "system", "rank"], name="one_candidate_a_rank")
        ]

    def __str__(self) -> str:
        return self.text


class Failure(models.Model):
    """A system has no candidates for an item, and says why."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="failures")
    system = models.ForeignKey(System, models.CASCADE, related_name="failures")
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "system"], name="one_failure")]

    def __str__(self) -> str:
        return self.reason
