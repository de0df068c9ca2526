"""A form for part of a study file."""

from collections.abc import Sequence
from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from pydantic import ValidationError

from tropelab.dashboard.access import sentence
from tropelab.errors import problems
from tropelab.survey.studyfile import StudyFile
from tropelab.tables.source import Source

TABLES = forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx,.json,.jsonl,.zip,.gz"})


def text_area(rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea(attrs={"rows": rows}), **options)


def encoding_field() -> forms.CharField:
    help_text = "Of uploaded files that are not UTF-8, such as windows-1252."
    return forms.CharField(required=False, max_length=40, help_text=help_text)


def heading_field(column: str, help_text: str = "") -> forms.CharField:
    label = f"The file's heading for “{column}”"
    return forms.CharField(label=label, required=False, max_length=500, help_text=help_text)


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


class PartForm(Form):
    """Its fields are named for the file's keys, with __ between a table and its key."""

    def __init__(self, file: dict[str, Any], data: Any = None, files: Any = None) -> None:
        self.file = file
        nested = {
            f"{table}__{key}": value
            for table, keys in file.items()
            if isinstance(keys, dict)
            for key, value in keys.items()
        }
        super().__init__(data, files, initial=file | nested)

    def changed_file(self) -> dict[str, Any]:
        file = {key: dict(v) if isinstance(v, dict) else v for key, v in self.file.items()}
        for name, value in self.cleaned_data.items():
            table, _, key = name.rpartition("__")
            (file[table] if table else file)[key] = (
                value.replace("\r\n", "\n") if isinstance(value, str) else value
            )
        return file

    def checked(self, file: dict[str, Any]) -> StudyFile | None:
        try:
            return StudyFile.model_validate(file)
        except ValidationError as error:
            for place, problem in problems(error):
                self.place(place, problem)
        return None

    def place(self, place: tuple, problem: str) -> None:
        if not place and (key := problem.partition(": ")[0]) in self.fields:
            place, problem = (key,), problem.partition(": ")[2]
        names = (f"{place[0]}__{place[-1]}", place[0], f"{place[0]}__name") if place else ()
        self.complain(next((name for name in names if name in self.fields), ""), problem)

    def result(self) -> StudyFile | None:
        return self.checked(self.changed_file()) if self.is_valid() else None
