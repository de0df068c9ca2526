"""Fills in the dashboard's forms as a browser would."""

from django import forms
from django.urls import reverse

from survey.design.packing import draft_of
from survey.models import Study


def submit(client, link, **changes):
    return client.post(link, opened(client, link) | changes)


def opened(client, link):
    """The page's form, as a browser would post it."""
    form = client.get(link).context["form"]
    parts = [
        form,
        *(f for each in getattr(form, "lists", {}).values() for f in (each.management_form, *each)),
    ]
    return {
        field.html_name: field.value()
        for part in parts
        for field in part
        if field.value() not in (None, False) or type(field.value()) is int
        if not isinstance(field.field, forms.FileField)
    }


def page(name):
    return reverse(name, args=["trial"])


def current():
    return draft_of(Study.objects.get(slug="trial"))
