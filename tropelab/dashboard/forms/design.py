"""A study's wording and its recruiting."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from tropelab.dashboard.forms.base import PartForm, text_area
from tropelab.survey.recruiters import PLATFORMS
from tropelab.survey.wording import Wording, translated

MARKDOWN = "Markdown: **bold**, *italic*, lists and links."


class WordingForm(PartForm):
    consent = text_area(10, help_text=f"Use the text that your ethics board approved. {MARKDOWN}")
    wording__instructions = text_area(11, label="Instructions", help_text=MARKDOWN)
    wording__question = forms.CharField(label="The question above the sliders")
    wording__low = forms.CharField(label="Label at 0")
    wording__high = forms.CharField(label="Label at 100")
    wording__comment = forms.CharField(
        label="Closing comment box",
        required=False,
        help_text="Its label. Leave it empty for no box.",
    )
    wording__debriefing = text_area(
        3, label="Debriefing", required=False, help_text="Shown on the last page."
    )
    language = forms.CharField(
        help_text="As a code. Buttons and messages come in en, de, es and fr."
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.main, self.more = list(self.fields), "Buttons and messages"
        for key in Wording.model_fields:
            label = key.replace("_", " ").capitalize()
            self.fields.setdefault(f"wording__{key}", forms.CharField(label=label))

    def changed_file(self) -> dict[str, Any]:
        """Texts that were the old language's defaults become the new one's."""
        file = super().changed_file()
        old = Wording().model_dump() | translated(self.file["language"])
        file["wording"] = {
            key: text for key, text in file["wording"].items() if text != old[key].strip()
        }
        return file


class RecruitingForm(PartForm):
    participants = forms.IntegerField(label="Usable participants wanted")
    max_completions = forms.IntegerField(
        label="Cap on completions",
        required=False,
        help_text=(
            "On an open link, excluded people are paid and replaced up to this. With a recruiter "
            "it limits nothing. Empty: twice the number wanted, and at least 10 more."
        ),
    )
    items_per_participant = forms.IntegerField(label="Items for each participant")
    minutes = forms.FloatField(label="Minutes that it should take")
    reward = forms.FloatField(
        required=False,
        help_text="What you pay each person. It is used for the cost and the hourly pay.",
    )
    hold_minutes = forms.IntegerField(
        label="Minutes for which a place is held",
        required=False,
        help_text="Counted from a person’s latest page. Empty: at least 30.",
    )
    recruiter__name = forms.ChoiceField(
        label="Recruiter",
        widget=forms.RadioSelect,
        choices=[
            (name, each.label[0].upper() + each.label[1:]) for name, each in PLATFORMS.items()
        ],
    )
    recruiter__completion_code = forms.CharField(
        label="Completion code", required=False, help_text="As the recruiter shows it to you."
    )
    recruiter__no_consent_code = forms.CharField(label="Code for declining consent", required=False)
    recruiter__redirect_url = forms.CharField(label="Redirect URL", required=False)
    recruiter__credit_url = forms.CharField(
        label="Completion URL",
        required=False,
        help_text="The client-side one, with its credit_token.",
    )
    bar = forms.MultipleChoiceField(
        label="Turn away the participants of", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, file: dict[str, Any], others: QuerySet, data: Any) -> None:
        super().__init__(file, data)
        slugs = sorted({*others.values_list("slug", flat=True), *file["bar"]})
        self.offer("bar", {slug: slug for slug in slugs})
        if not slugs:
            del self.fields["bar"]
        for name, field in self.fields.items():
            key = name.removeprefix("recruiter__")
            if key not in (name, "name"):
                users = (n for n, platform in PLATFORMS.items() if key in platform.model_fields)
                field.widget.attrs["data-recruiters"] = " ".join(users)

    def changed_file(self) -> dict[str, Any]:
        file = super().changed_file()
        known = PLATFORMS[file["recruiter"]["name"]].model_fields
        file["recruiter"] = {
            k: value for k, value in file["recruiter"].items() if value and k in known
        }
        return file
