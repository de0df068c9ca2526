from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q

if TYPE_CHECKING:
    from tropelab.survey.design import Design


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

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    @property
    def design(self) -> "Design":
        from tropelab.survey.design import Design

        return Design.model_validate(self.design_data)

    @property
    def title(self) -> str:
        return self.design_data["title"]

    @property
    def cap(self) -> int | None:
        """The most people who can finish. With a recruiter that is not ours to enforce."""
        return None if self.design.recruiter.keeps_quota else self.max_completions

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
    dropped = models.TextField(blank=True, help_text="Why participants do not see it.")
    coverage = models.PositiveIntegerField(default=0, help_text="Held and usable places.")

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.text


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


class Visit(models.Model):
    """One participant's way through a study, from consent on."""

    class Place(models.TextChoices):
        HELD = "held"
        USED = "used"
        RELEASED = "released"

    study = models.ForeignKey(Study, models.CASCADE, related_name="visits", db_index=False)
    number = models.PositiveIntegerField()
    token = models.CharField(max_length=32, unique=True, help_text="The secret in its link.")
    identity = models.CharField(max_length=200, help_text="What tells a return from an arrival.")
    referral = models.JSONField(default=dict, blank=True, help_text="From the recruiter's link.")
    code = models.CharField(max_length=20)
    plan = models.JSONField(help_text="Its pages and their sliders, in the order shown.")
    step = models.PositiveSmallIntegerField(default=0, help_text="Pages submitted.")
    place = models.CharField(max_length=10, choices=Place, default=Place.HELD)
    passed_check = models.BooleanField(default=False)
    flags = models.CharField(max_length=100, blank=True)
    comment = models.TextField(blank=True)
    exclusion = models.TextField(blank=True, help_text="Why the main analysis leaves it out.")
    # For the exports. Who counts is a matter of `place`: an upgrade leaves this mark as it was.
    surplus = models.BooleanField(default=False, help_text="Finished after losing its place.")
    consent_hash = models.CharField(max_length=64)
    consented_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_visit_a_number"),
            models.UniqueConstraint(fields=["study", "identity"], name="one_visit_a_person"),
        ]
        indexes = [
            models.Index(fields=["study", "expires_at"], condition=Q(place="held"), name="holds"),
            models.Index(fields=["study", "number"], condition=~Q(comment=""), name="comments"),
        ]

    def __str__(self) -> str:
        return f"participant {self.number}"

    @property
    def is_finished(self) -> bool:
        return self.step == len(self.plan)


class Trial(models.Model):
    """One submitted page."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="trials", db_index=False)
    step = models.PositiveSmallIntegerField()
    seconds = models.FloatField()  # 0 if the clock was set back meanwhile.
    focus_losses = models.PositiveSmallIntegerField(null=True, help_text="None without our script.")
    scripted = models.BooleanField(default=False)
    answers = models.JSONField(null=True, blank=True, help_text="On pages without candidates.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "step"], name="one_trial_a_step")]

    def __str__(self) -> str:
        return f"page {self.step + 1}"


class Rating(models.Model):
    """One slider. Where systems proposed the same text, `candidate` is the first of them."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="ratings", db_index=False)
    candidate = models.ForeignKey(Candidate, models.RESTRICT, related_name="ratings")
    position = models.PositiveSmallIntegerField()
    value = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trial", "candidate"], name="one_rating_a_candidate"),
            models.CheckConstraint(condition=Q(value__lte=100), name="rating_within_scale"),
        ]

    def __str__(self) -> str:
        return str(self.value)


class Event(models.Model):
    """Something that a researcher did to a launched study. Reports list these."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    by = models.CharField(max_length=150, blank=True)
    text = models.TextField()
    departs = models.BooleanField(help_text="Whether it departs from the plan at launch.")
    decided_on = models.PositiveIntegerField(
        null=True, blank=True, help_text="The number of the participant excluded or restored."
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
