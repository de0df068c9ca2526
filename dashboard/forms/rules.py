"""A study's checks, practice, questions and rules of exclusion."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.forms import all_valid
from django.utils.text import slugify

from dashboard.forms.base import Form, PartForm, lines_of, text_area
from survey.design.studyfile import StudyFile
from tropelab.errors import quote


class Lines(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return lines_of(super().clean(value))


class Ranges(Lines):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{text}: {low}-{high}" for text, (low, high) in value.items()]
        return super().prepare_value(value)

    def clean(self, value: Any) -> Any:
        ranges = {}
        for line in super().clean(value):
            if not (found := re.fullmatch(r"(.+):\s*(\d{1,3})\s*(?:[-–]|to)\s*(\d{1,3})", line)):
                raise forms.ValidationError(f"Write {quote(line)} like “intense: 51-100”.")
            if found[1].strip() in ranges:
                raise forms.ValidationError(f"{quote(found[1])} is there twice; keep one.")
            ranges[found[1].strip()] = [int(found[2]), int(found[3])]
        return ranges


class ExampleForm(Form):
    item = text_area(1)
    accept = Ranges(
        label="Candidates and accepted ranges", help_text="One a line, like “intense: 51-100”."
    )


class CheckForm(ExampleForm):
    among_items = forms.BooleanField(
        label="Show it at a random place among the items", required=False
    )


class PracticeForm(ExampleForm):
    explanation = text_area(2, required=False, help_text="Shown after a rating outside its range.")


class QuestionForm(Form):
    text = forms.CharField(label="Question")
    name = forms.CharField(label="Its column in the export", help_text="Such as native_language.")
    choices = Lines(required=False, help_text="One a line. Without any, the answer is typed.")
    accept = Lines(
        label="Accepted choices", required=False, help_text="Any other excludes. Empty accepts all."
    )
    required = forms.BooleanField(label="It must be answered", required=False, initial=True)

    def clean_name(self) -> str:
        """One that is already a column's name stays as it is."""
        typed = self.cleaned_data["name"]
        if re.fullmatch(r"[a-z0-9_]+", typed):
            return typed
        return slugify(typed).replace("-", "_") or typed


LISTS: dict[str, tuple[type[Form], str]] = {
    "checks": (
        CheckForm,
        "A check looks like any other page. Those who fail it go on, and are paid.",
    ),
    "practice": (PracticeForm, "A practice page is repeated until it is rated as expected."),
    "questions": (QuestionForm, "They are asked on one page at the end."),
}


class RulesForm(PartForm):
    reference = forms.ChoiceField(
        label="Reference system", required=False, help_text="The others are compared with it."
    )
    exclusions__failed_checks = forms.BooleanField(
        label="Exclude those who fail a check", required=False
    )
    exclusions__straight_lining = forms.BooleanField(
        label="Exclude those who give nearly one rating throughout", required=False
    )
    exclusions__scripted = forms.BooleanField(
        label="Exclude those whose sliders a program moved", required=False
    )
    exclusions__speeding = forms.BooleanField(label="Exclude those who speed", required=False)
    exclusions__seconds_per_rating = forms.FloatField(
        label="Speeding is fewer seconds for a rating than"
    )
    drop_shared = forms.BooleanField(
        label="Drop items for which two systems propose the same candidate", required=False
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        systems = self.earlier.system_names
        self.offer(
            "reference", {"": "“baseline”, or else the first by name"} | {s: s for s in systems}
        )
        self.lists = {
            key: forms.formset_factory(kind, can_delete=True, can_delete_extra=False)(
                self.data if self.is_bound else None, prefix=key, initial=self.file[key]
            )
            for key, (kind, _) in LISTS.items()
        }
        self.sections = [
            (key.capitalize(), LISTS[key][1], each) for key, each in self.lists.items()
        ]

    def inputs(self) -> Iterator[forms.BoundField]:
        yield from super().inputs()
        for entries in self.lists.values():
            for form in (entries.management_form, *entries):
                yield from form

    def label(self, part: str) -> str:
        return part.capitalize() if part in self.lists else super().label(part)

    def result(self) -> StudyFile | None:
        if not (self.is_valid() & all_valid(list(self.lists.values()))):
            return None
        file = self.changed_file()
        for key in self.lists:
            given = (form.cleaned_data.items() for form in self._kept(key))
            file[key] = [{name: value for name, value in row if name != "DELETE"} for row in given]
        for form in self._kept("questions"):
            if (name := form.cleaned_data["name"]) != (typed := form["name"].value().strip()):
                self.notes.append(f"The column “{typed}” will be named “{name}” in the export.")
        return self.checked(file | {"reference": file["reference"] or None})

    def _kept(self, key: str) -> list[Form]:
        filled = (form for form in self.lists[key] if form.cleaned_data)
        return [form for form in filled if not form.cleaned_data.get("DELETE")]

    def place(self, place: tuple, problem: str) -> None:
        if len(place) > 1 and place[0] in self.lists:
            self._kept(place[0])[place[1]].complain(place[2] if place[2:] else "", problem)
        else:
            super().place(place, problem)
