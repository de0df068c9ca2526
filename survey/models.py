from enum import StrEnum
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q

from tropelab.tables.items import ItemRow

if TYPE_CHECKING:
    from survey.design.spec import Design

COMMENT = "comment"  # The column of the closing comment box.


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
        from survey.design.spec import Design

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


class Flag(StrEnum):
    """Something about a finished visit that deserves a look. Exports show these words."""

    SPEEDING = "speeding"
    STRAIGHT_LINING = "straight-lining"
    SCRIPTED = "scripted input"
    NO_SCRIPT = "no JavaScript"  # A careful person's browser, or a program that posts forms.


class Exclusion(models.TextChoices):
    """Why the main analysis leaves a finished visit out. Exports show these words."""

    FAILED_CHECK = "failed a check"
    SCREENED_OUT = "screened out by a question"
    SPEEDING = "speeding"
    STRAIGHT_LINING = "straight-lining"
    SCRIPTED = "scripted input"
    BY_RESEARCHER = "by the researcher"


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
    plan = models.JSONField(help_text="Its pages and their candidates, in the order shown.")
    ties = models.JSONField(default=list, blank=True, help_text="Pages left out as identical.")
    step = models.PositiveSmallIntegerField(default=0, help_text="Pages submitted.")
    place = models.CharField(max_length=10, choices=Place, default=Place.HELD)
    passed_check = models.BooleanField(default=False)
    flags = models.JSONField(default=list, blank=True, help_text="Values of Flag.")
    exclusion = models.TextField(blank=True, choices=Exclusion)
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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "step"], name="one_trial_a_step")]

    def __str__(self) -> str:
        return f"page {self.step + 1}"


class Answer(models.Model):
    """One value or text from a page of any type. What was left empty has no row."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="answers", db_index=False)
    asked = models.CharField(
        max_length=50, blank=True, help_text="The criterion's name, or a closing question's column."
    )
    position = models.PositiveSmallIntegerField(help_text="Of the candidate or question, from 1.")
    # Where systems proposed the same text, the first of them. Checks and practice have none.
    candidate = models.ForeignKey(Candidate, models.RESTRICT, null=True, related_name="answers")
    value = models.PositiveSmallIntegerField(null=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trial", "asked", "position"], name="one_answer"),
            models.CheckConstraint(condition=Q(value__lte=100), name="rating_within_scale"),
        ]
        indexes = [models.Index(fields=["trial"], condition=Q(asked=COMMENT), name="comments")]

    def __str__(self) -> str:
        return self.text or str(self.value)


class Event(models.Model):
    """Something that a researcher did to a launched study. Reports list these."""

    class Kind(models.TextChoices):
        """Each with the sentence that its facts are told in."""

        PAUSED = "paused", "Paused with {usable} of {wanted} usable participants"
        RESUMED = "resumed", "Resumed with {usable} of {wanted} usable participants"
        CLOSED = "closed", "Closed with {usable} of {wanted} usable participants"
        REOPENED = "reopened", "Reopened with {usable} of {wanted} usable participants"
        ENLARGED = "enlarged", "Enlarged from {before} to {after} participants"
        CAPPED = "capped", "Cap on completions set to {cap}"
        EXCLUDED = "excluded", "Excluded {pseudonym}: {reason}"
        RESTORED = "restored", "Restored {pseudonym}: {reason}"
        ERASED = "erased", "Erased one participant's data on request"

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    by = models.CharField(max_length=150, blank=True)
    kind = models.CharField(max_length=20, choices=[(kind, kind) for kind in Kind.values])
    facts = models.JSONField(default=dict, blank=True)
    decided_on = models.PositiveIntegerField(
        null=True, blank=True, help_text="The number of the participant excluded or restored."
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        return self.Kind(self.kind).label.format(**self.facts)

    @property
    def departs(self) -> bool:
        """Whether it departs from the plan at launch."""
        kinds = self.Kind
        if self.kind == kinds.CLOSED:
            return self.facts["usable"] < self.facts["wanted"]
        return self.kind in (kinds.REOPENED, kinds.ENLARGED, kinds.EXCLUDED, kinds.RESTORED)
