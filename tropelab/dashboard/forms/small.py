"""The forms that do not edit a study file."""

from typing import Any

from django import forms

from tropelab.dashboard.forms.base import TABLES, Form, uploaded
from tropelab.dashboard.forms.content import MODELS
from tropelab.errors import UserError
from tropelab.modelruns.interpreters.metaphor import Metaphor, Unreadable
from tropelab.tables.ratings import REQUIRED, Scale, choose_reference, read_ratings


class ProbeForm(Form):
    phrase = forms.CharField(
        label="A metaphor",
        max_length=200,
        help_text="Such as “corrosive corruption” or “Time is a thief”.",
    )
    models = forms.MultipleChoiceField(
        choices=MODELS.items(),
        widget=forms.CheckboxSelectMultiple,
        initial=["l1", "baseline", "lm"],
    )

    def clean_phrase(self) -> str:
        try:
            return Metaphor.read(self.cleaned_data["phrase"]).text
        except Unreadable:
            raise forms.ValidationError("Write an adjective and a noun, or “X is a Y”.") from None


class UploadForm(Form):
    file = forms.FileField(
        label="Ratings",
        widget=TABLES,
        help_text="A table with participant, item, system and rating columns; "
        "optionally rank, candidate and passed_check.",
    )
    reference = forms.CharField(
        label="Reference system",
        required=False,
        max_length=200,
        help_text="Empty: “baseline”, or else the first by name.",
    )
    low = forms.FloatField(label="Lowest possible rating", initial=0)
    high = forms.FloatField(label="Highest possible rating", initial=100)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.main, self.more = list(self.fields), "Other column names"
        for name in REQUIRED:
            label = f"The file's heading for “{name}”"
            self.fields[name] = forms.CharField(label=label, initial=name, max_length=200)

    def clean(self) -> dict[str, Any]:
        """Reads the file now, so that a bad cell is named beside the field."""
        given = self.cleaned_data
        if self.errors:
            return given
        if given["low"] >= given["high"]:
            raise forms.ValidationError({"high": "It must be above the lowest."})
        self.source, self.scale = uploaded(given["file"]), Scale(given["low"], given["high"])
        self.headings, at_fault = {name: given[name] for name in REQUIRED}, "file"
        try:
            systems = set(read_ratings(self.source, self.scale, self.headings)["system"])
            at_fault = "reference"
            choose_reference(systems, given["reference"])
        except UserError as error:
            self.complain(at_fault, error)
        return given


class DifferenceForm(Form):
    difference = forms.FloatField(
        label="Difference to detect, in rating points", min_value=0.1, max_value=100, initial=10
    )
