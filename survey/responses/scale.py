"""A scale of 2 to 11 points, stored from 1. Either its ends have labels, or each point."""

from collections.abc import Iterable
from typing import Self

import pydantic

from survey.design.schema import Text
from survey.design.wording import Wording
from survey.responses.base import Expected, Field, Labelled, Problem, Reply

FEWEST, MOST = 2, 11


class Scale(Labelled):
    label = "Scale: one of 2 to 11 points for each candidate"
    outcome = "ordinal"
    html = """
{% call group(field, not criterion.labels and field.name ~ "-ends") %}
  {% if criterion.labels %}
  {{ radios(field, criterion.labels, "listed") }}
  {% else %}
  {{ radios(field, range(1, criterion.points + 1)) }}
  <p class="ends" id="{{ field.name }}-ends"><span><b>1</b> {{ criterion.low }}</span> \
<span><b>{{ criterion.points }}</b> {{ criterion.high }}</span></p>
  {% endif %}
{% endcall %}
"""

    points: int | None = pydantic.Field(None, ge=FEWEST, le=MOST, title="Number of points")
    labels: list[Text] = pydantic.Field(
        [], max_length=MOST, title="Or a label for each point, from the lowest"
    )

    @pydantic.model_validator(mode="after")
    def _points_or_labels(self) -> Self:
        if not self.labels and self.points is None:
            raise ValueError("a scale needs its number of points, or a label for each")
        if self.labels and (self.low or self.high):
            raise ValueError("a scale has labels for each point or for its two ends, not both")
        if self.labels and len(set(self.labels)) < max(len(self.labels), FEWEST):
            raise ValueError(f"a scale needs at least {FEWEST} labels, and each only once")
        if self.labels and self.points not in (None, len(self.labels)):
            raise ValueError(f"the scale has {self.points} points, but {len(self.labels)} labels")
        return self

    @property
    def size(self) -> int:
        return self.points or len(self.labels)

    @property
    def manner(self) -> str:
        if self.labels:
            points = ", ".join(f"{n} “{label}”" for n, label in enumerate(self.labels, 1))
            return f"on a scale of {self.size} labelled points ({points})"
        return f"on a scale of whole points from 1 (“{self.low}”) to {self.size} (“{self.high}”)"

    def worded(self, words: Wording) -> Self:
        return self if self.labels else super().worded(words)

    def read(self, field: Field, words: Wording) -> Reply:
        if not (point := field.chosen(self.size)):
            raise Problem(words.choice_needed)
        return (point,)

    def possible(self, count: int) -> Iterable[Reply]:
        return [(point,) for point in range(1, self.size + 1)]

    def unexpected(self, expected: Expected, words: Wording) -> str:
        """Labelled points show no numbers to name."""
        return words.unexpected if self.labels else super().unexpected(expected, words)


KIND = Scale
