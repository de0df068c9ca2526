"""Reads what a participant's browser sends."""

from dataclasses import dataclass

from django import forms
from django.http import QueryDict

from survey.responses.base import Field, Problem
from survey.taking.pages import Given, Page

MOST_FOCUS_LOSSES = 9999


class Lenient(forms.Form):
    """No person types these fields, so one that is wrong counts as absent."""

    def given(self) -> dict:
        self.is_valid()
        return dict.fromkeys(self.fields) | self.cleaned_data


class ConsentForm(Lenient):
    consent = forms.ChoiceField(choices={"yes": "", "no": ""}, required=False)
    nonce = forms.RegexField(r"\A[0-9a-f]{32}\Z", required=False)


class StepForm(Lenient):
    """What comes with every page: its number, and what our script has noted."""

    step = forms.IntegerField(min_value=0, required=False)
    away = forms.IntegerField(min_value=0, required=False)
    scripted = forms.IntegerField(required=False)


@dataclass(frozen=True)
class Submission:
    answers: list[Given]
    focus_losses: int | None = None
    scripted: bool = False
    seconds: float | None = None  # By default, the time since the page before.

    @classmethod
    def noted(cls, answers: list[Given], noted: dict) -> "Submission":
        """With the fields of a `StepForm`."""
        losses = noted["away"] and min(noted["away"], MOST_FOCUS_LOSSES)
        return cls(answers, losses, noted["scripted"] == 1)


def read_page(page: Page, posted: QueryDict) -> tuple[list[Given] | None, list[Field]]:
    """The answers, or None if a field has a problem; and the fields as they were filled in."""
    fields, answers = page.fields(), []
    for position, field in enumerate(fields, 1):
        field.entered = posted.get(field.name, "").replace("\0", "").replace("\r\n", "\n").strip()
        try:
            answers += page.read(position, field)
        except Problem as problem:
            field.problem = str(problem)
    return None if any(field.problem for field in fields) else answers, fields
