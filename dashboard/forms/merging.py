"""Joins what was typed on a page with what others have saved since the page was opened.

A form's parts are its fields, except that a list of entries is one part. The page carries a hash
of each part as it was shown. That tells a part that was left alone from one that was edited.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

Values = dict[str, list[str]]  # By input's name, as a browser posts them.
Parts = dict[str, Values]
Basis = dict[str, str]  # A hash for each part.


class BasisField(forms.JSONField):
    def __init__(self) -> None:
        super().__init__(required=False, widget=forms.HiddenInput)

    def clean(self, value: Any) -> Basis | None:
        basis = super().clean(value)
        if basis is not None and not isinstance(basis, dict):
            raise forms.ValidationError("The page is damaged; open it again.")
        return basis


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def basis_of(parts: Parts) -> Basis:
    return {name: digest(values) for name, values in parts.items()}


def parts_of(fields: Iterable[forms.BoundField]) -> Parts:
    """The same for a form that was shown, and for one that came back untouched."""
    parts: Parts = defaultdict(dict)
    for field in fields:
        parts[field.html_name.partition("-")[0]][field.html_name] = _as_posted(field.value())
    return dict(parts)


def _as_posted(value: object) -> list[str]:
    if isinstance(value, list):
        return sorted(map(str, value))
    if value is None or value is False:
        return []
    text = "on" if value is True else str(value).replace("\r\n", "\n")
    return [text] if text else []


@dataclass(frozen=True)
class Merged:
    data: QueryDict
    taken: list[str]  # The parts that only someone else has changed.
    collisions: list[str]  # Those that both have changed, differently. `data` has what was typed.


def merge(basis: Basis, typed: Parts, stored: Parts) -> Merged:
    data, taken, collisions = QueryDict(mutable=True), [], []
    for name, theirs in stored.items():
        chosen = typed[name]
        if digest(theirs) != basis.get(name) and theirs != chosen:
            if name in basis and digest(chosen) != basis[name]:
                collisions.append(name)
            else:
                chosen = theirs
                taken.append(name)
        for input_name, values in chosen.items():
            if values:
                data.setlist(input_name, values)
    return Merged(data, taken, collisions)
