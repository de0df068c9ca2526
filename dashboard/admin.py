"""Django's admin: accounts can be edited, and a study's raw records only read."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet

from dashboard.access import studies_of
from survey.models import Answer, Candidate, Event, Item, Study, System, Trial, Visit

site = admin.AdminSite()
site.site_header = site.site_title = "Tropelab records"
site.register(User, UserAdmin)


class Records(admin.ModelAdmin):
    path_to_study = "study"
    show_full_result_count = False

    def get_queryset(self, request: Any) -> QuerySet:
        visible = {f"{self.path_to_study}__in": studies_of(request.user)}
        return super().get_queryset(request).filter(**visible)

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """A filter in the address could find a visit by its recruiter's ID."""
        return False

    def has_add_permission(self, *arguments: Any, **keywords: Any) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


for model, path, columns in (
    (Study, "id", ["slug", "status", "participants", "usable"]),
    (Item, "study", ["text", "study", "dropped", "coverage"]),
    (System, "study", ["name", "study"]),
    (Candidate, "item__study", ["text", "item", "system", "rank"]),
    (Visit, "study", ["number", "study", "step", "place", "exclusion"]),
    (Trial, "visit__study", ["id", "visit", "step", "seconds"]),
    (Answer, "trial__visit__study", ["id", "trial", "asked", "candidate", "value", "text"]),
    (Event, "study", ["at", "study", "by", "text"]),
):
    hidden = ["token", "identity", "referral", "code"] if model is Visit else None
    site.register(model, Records, path_to_study=path, list_display=columns, exclude=hidden)
