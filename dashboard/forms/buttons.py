"""The few fields that go with a button."""

from typing import Any

from django import forms

from dashboard.forms.base import Form
from dashboard.forms.merging import BasisField
from survey.models import Study

STATUSES = [choice for choice in Study.Status.choices if choice[0] != Study.Status.DRAFT]


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> set[int]:
        return set(map(forms.IntegerField(min_value=1, max_value=2**62).clean, value))


class Pressed(forms.Field):
    """Whether the button of this name sent the form."""

    def clean(self, value: Any) -> bool:
        return value is not None


class OnwardForm(Form):
    """Where a button may lead, once its form is saved."""

    then = forms.ChoiceField(choices={"wording": "", "plan": ""})


class DropForm(Form):
    drop = Ids()
    was_dropped = Ids()  # As the page showed them, so that only what was changed on it is saved.


class LaunchForm(Form):
    based_on = BasisField()


class StatusForm(Form):
    status = forms.ChoiceField(choices=STATUSES)
    was = forms.ChoiceField(choices=STATUSES, required=False)


class EnlargeForm(Form):
    participants = forms.IntegerField(label="Usable participants", min_value=1)
    cap = forms.IntegerField(label="Cap on completions", min_value=1, required=False)


class DecisionForm(Form):
    reason = forms.CharField(max_length=1000, required=False)
    exclude = Pressed()


class EraseForm(Form):
    who = forms.CharField(label="Their recruiter’s ID or completion code")


class SyncForm(Form):
    token = forms.CharField(label="API token", required=False)
    prolific_study = forms.CharField(label="Prolific’s study ID", required=False)


class HarvestForm(Form):
    criterion = forms.CharField(max_length=50)
    condition = forms.CharField(required=False)
    top = forms.IntegerField(label="Answers for each item", min_value=1, max_value=20)


class MemberForm(Form):
    username = forms.CharField()


class CopyForm(Form):
    bar = Pressed()


class DeleteForm(Form):
    confirm = forms.CharField(required=False)


class DifferenceForm(Form):
    criterion = forms.CharField(required=False, max_length=50)
    difference = forms.FloatField(
        label="Difference to detect", min_value=0.01, max_value=100, required=False
    )
