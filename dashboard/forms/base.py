"""A form for part of a study file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from pydantic import ValidationError

from dashboard.forms.merging import Basis, BasisField, Parts, basis_of, parts_of
from dashboard.telling import sentence
from survey.design.studyfile import Draft, StudyFile, inconsistency
from tropelab.errors import Message, UserError, problems
from tropelab.tables.formats.source import Source

TABLES = forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx,.json,.jsonl,.zip,.gz"})


def text_area(rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea(attrs={"rows": rows}), **options)


def encoding_field() -> forms.CharField:
    help_text = "Of uploaded files that are not UTF-8, such as windows-1252."
    return forms.CharField(required=False, max_length=40, help_text=help_text)


def heading_field(column: str) -> forms.CharField:
    label = f"The file's heading for “{column}”"
    return forms.CharField(label=label, required=False, max_length=500)


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def plain_lines(value: object) -> object:
    """A browser sends each line break as two characters."""
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


def uploaded(file: UploadedFile, encoding: str) -> Source:
    return Source(file.name or "upload", file.read(), encoding or None)


class Form(forms.Form):
    main: Sequence[str] = ()  # If any are named, the other fields are folded away under `more`.
    more = ""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.label_suffix = ""

    def offer(self, name: str, choices: dict[str, str]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices.items())

    def complain(self, name: str, problem: object) -> None:
        """Beside the field, if the form has one of that name."""
        self.add_error(name if name in self.fields else None, sentence(problem))

    def given(self) -> dict[str, Any]:
        """For a form whose errors have no field to stand beside."""
        if self.is_valid():
            return self.cleaned_data
        raise UserError(
            " ".join(f"{field.label}: {field.errors[0]}" for field in self if field.errors)
        )


class PartForm(Form):
    """Its fields are named for the file's keys, with __ between a table and its key."""

    based_on = BasisField()

    def __init__(self, earlier: Draft, user: User, data: Any = None, files: Any = None) -> None:
        self.earlier, self.user = earlier, user
        self.file = file = earlier.file.model_dump(mode="json")
        self.notes: list[str] = []  # What was assumed or left out, to be told once it is saved.
        nested = {
            f"{table}__{key}": value
            for table, keys in file.items()
            if isinstance(keys, dict)
            for key, value in keys.items()
        }
        super().__init__(data, files, initial=file | nested)

    def inputs(self) -> Iterator[forms.BoundField]:
        for field in self.visible_fields():
            if not isinstance(field.field, forms.FileField):
                yield field

    def parts(self) -> Parts:
        return parts_of(self.inputs())

    def basis(self) -> Basis:
        return basis_of(self.parts())

    def label(self, part: str) -> str:
        return str(self[part].label)

    def overwritten(self, basis: Basis) -> list[str]:
        """The parts that others have changed, and that this form would replace through a file."""
        return []

    def understood(self, name: str, meant: str) -> str:
        """Notes that what was typed in a field is taken to mean something else."""
        if (typed := self.cleaned_data[name]) != meant:
            self.notes.append(f"{self.label(name)}: “{typed}” was read as “{meant}”.")
        return meant

    def changed_file(self) -> dict[str, Any]:
        file = {key: dict(v) if isinstance(v, dict) else v for key, v in self.file.items()}
        for field in self.visible_fields():
            value = self.cleaned_data[field.name]
            table, _, key = field.name.rpartition("__")
            (file[table] if table else file)[key] = plain_lines(value)
        return file

    def checked(self, file: dict[str, Any]) -> StudyFile | None:
        try:
            return StudyFile.model_validate(file)
        except ValidationError as error:
            for place, problem in problems(error):
                self.place(place, problem)
        return None

    def place(self, place: tuple, problem: str) -> None:
        if not place and (key := Message.of(problem).key):
            place = (key,)
        names = (f"{place[0]}__{place[-1]}", place[0], f"{place[0]}__name") if place else ()
        self.complain(next((name for name in names if name in self.fields), ""), problem)

    def result(self) -> StudyFile | None:
        return self.checked(self.changed_file()) if self.is_valid() else None

    def draft(self) -> Draft | None:
        """The study as this form would leave it, unless the form has errors."""
        if (file := self.result()) is None:
            return None
        return self.consistent(replace(self.earlier, file=file, notes=self.notes))

    def consistent(self, draft: Draft) -> Draft | None:
        if problem := inconsistency(draft):
            self.place((), problem)
        return None if self.errors else draft
