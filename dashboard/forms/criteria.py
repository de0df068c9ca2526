"""What a study asks about each item. Each response kind's options become fields by their types."""

from typing import Any

from django import forms
from pydantic.fields import FieldInfo

from dashboard.forms.base import Form, text_area
from dashboard.forms.lists import Lines, ListsForm
from survey.responses import kinds
from survey.responses.base import Criterion
from tropelab.tables.text import fold

FIELDS: dict[object, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    int | None: forms.IntegerField,
    float: forms.FloatField,
    str: forms.CharField,
}


def _options() -> dict[str, FieldInfo]:
    return {
        key: option
        for kind in kinds().values()
        for key, option in kind.model_fields.items()
        if key not in Criterion.model_fields
    }


class CriterionForm(Form):
    name = forms.CharField(
        help_text="For exports and reports, such as fluency. Participants do not see it."
    )
    text = forms.CharField(label="Question")
    help = text_area(1, label="Help text", required=False)
    response = forms.ChoiceField(
        label="Kind of answer",
        choices=lambda: {name: kind.label for name, kind in kinds().items()},
        initial="slider",
    )

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for key, option in _options().items():
            field = FIELDS.get(option.annotation, Lines)(label=option.title, required=False)
            users = (name for name, kind in kinds().items() if key in kind.model_fields)
            field.widget.attrs |= {
                "data-for": self.add_prefix("response"),
                "data-is": " ".join(users),
            }
            self.fields[key] = field


class CriteriaForm(ListsForm):
    kinds = {
        "criteria": (
            CriterionForm,
            "Each page shows an item with its candidates, and asks every criterion. Without any, "
            "it asks the question on the Wording tab, with one slider for each candidate.",
        )
    }

    systems_per_page = forms.IntegerField(
        label="Systems on a page",
        required=False,
        help_text="Empty: all of them, or two where a criterion is a pair.",
    )

    def changed_file(self) -> dict[str, Any]:
        file = super().changed_file()
        entries = zip(self.kept("criteria"), file["criteria"], strict=True)
        file["criteria"] = [self._own_options(form, given) for form, given in entries]
        for key in ("checks", "practice"):
            file[key] = [self._following(example) for example in file[key]]
        return file

    def _own_options(self, form: Form, given: dict[str, Any]) -> dict[str, Any]:
        known = kinds()[given["response"]].model_fields
        for key, value in given.items():
            if value and key not in known:
                self.notes.append(
                    f"“{form[key].label}” is not kept for {given['name']}, "
                    "whose kind has no use for it."
                )
        return {key: v for key, v in given.items() if key in known and v not in (None, "", [])}

    def _following(self, example: dict[str, Any]) -> dict[str, Any]:
        """A check stays with its criterion: by name while that exists, and else by its entry."""
        earlier, entries = self.file["criteria"], self.kept("criteria")
        if not (earlier and (entries or example["criterion"])):
            return example
        name = example["criterion"] or earlier[0]["name"]
        names = [form.cleaned_data["name"] for form in entries]
        if fold(name) not in map(fold, names):
            was = {
                fold(form.initial.get("name", "")): form.cleaned_data["name"] for form in entries
            }
            name = was.get(fold(name), name)
        is_still_first = not example["criterion"] and fold(name) == fold(names[0])
        return example | {"criterion": "" if is_still_first else name}
