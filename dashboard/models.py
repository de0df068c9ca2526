from django.conf import settings
from django.db import models

from survey.models import Study


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    is_owner = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.study}"


class Submission(models.Model):
    """A browser's latest form, kept for a moment so that a second click gets the same answer."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A keyed hash of it.")
    browser = models.CharField(max_length=64)
    at = models.DateTimeField(help_text="When it came, and then when it was answered.")
    location = models.TextField(blank=True, help_text="Where it led. Empty until it is answered.")
    messages = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.key
