"""A form for a part of a study file that has lists of tables, such as its checks."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.forms import all_valid

from dashboard.forms.base import Form, PartForm, lines_of, plain_lines
from survey.design.studyfile import StudyFile

Lists = dict[str, tuple[type[Form], str]]  # By key: the form of one entry, and what to know.


class Lines(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return lines_of(super().clean(value))


class ListsForm(PartForm):
    kinds: Lists

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.lists = {
            key: forms.formset_factory(kind, can_delete=True, can_delete_extra=False)(
                self.data if self.is_bound else None,
                prefix=key,
                initial=self.file[key],
                form_kwargs=self.entry_arguments(key),
            )
            for key, (kind, _) in self.kinds.items()
        }
        self.sections = [(k.capitalize(), self.kinds[k][1], each) for k, each in self.lists.items()]

    def entry_arguments(self, key: str) -> dict[str, Any]:
        return {}

    def inputs(self) -> Iterator[forms.BoundField]:
        yield from super().inputs()
        for entries in self.lists.values():
            for form in (entries.management_form, *entries):
                yield from form

    def label(self, part: str) -> str:
        return part.capitalize() if part in self.lists else super().label(part)

    def result(self) -> StudyFile | None:
        return super().result() if self.is_valid() & all_valid(list(self.lists.values())) else None

    def changed_file(self) -> dict[str, Any]:
        file = super().changed_file()
        for key in self.lists:
            given = (form.cleaned_data.items() for form in self.kept(key))
            file[key] = [
                {name: plain_lines(v) for name, v in row if name != "DELETE"} for row in given
            ]
        return file

    def kept(self, key: str) -> list[Form]:
        filled = (form for form in self.lists[key] if form.cleaned_data)
        return [form for form in filled if not form.cleaned_data.get("DELETE")]

    def place(self, place: tuple, problem: str) -> None:
        if len(place) > 1 and place[0] in self.lists:
            self.kept(place[0])[place[1]].complain(place[2] if place[2:] else "", problem)
        else:
            super().place(place, problem)
