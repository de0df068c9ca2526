"""Parts of study files, and ways to let time pass for a visit."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from survey.models import Visit

EVERYTHING = """
[wording]
comment = "Any comments?"
debriefing = "The words came from **models**."

[[practice]]
item = "icy stare"
accept = { hostile = [60, 100] }
explanation = "An icy stare is *unfriendly*."

[[questions]]
name = "native"
text = "Is English your first language?"
choices = ["Yes", "No"]
accept = ["Yes"]
"""


PROLIFIC = '[recruiter]\nname = "prolific"\ncompletion_code = "C0DE"'


def expire(visit):
    Visit.objects.filter(id=visit.id).update(expires_at=timezone.now() - timedelta(seconds=1))


def link(visit):
    return f"/s/trial/v/{visit.token}/"


def wait(minutes):
    earlier = timedelta(minutes=minutes)
    Visit.objects.update(expires_at=F("expires_at") - earlier, seen_at=F("seen_at") - earlier)
