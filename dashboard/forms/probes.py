"""One metaphor to try, and the models to try it on."""

from django import forms

from dashboard.forms.base import Form
from dashboard.forms.systems import choices
from tropelab.systems.base import Unreadable
from tropelab.systems.metaphor.phrases import Metaphor


class ProbeForm(Form):
    phrase = forms.CharField(
        label="A metaphor",
        max_length=200,
        help_text="Such as “corrosive corruption” or “Time is a thief”.",
    )
    models = forms.MultipleChoiceField(
        choices=choices,
        widget=forms.CheckboxSelectMultiple,
        initial=["l1", "baseline", "lm"],
    )

    def clean_phrase(self) -> str:
        try:
            return Metaphor.read(self.cleaned_data["phrase"]).text
        except Unreadable:
            raise forms.ValidationError("Write an adjective and a noun, or “X is a Y”.") from None
