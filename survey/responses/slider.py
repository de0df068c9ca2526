"""A slider from 0 to 100. It is a number field, until its script makes it a slider."""

from collections.abc import Iterable, Sequence

from django import forms

from survey.design.wording import Wording
from survey.responses.base import NEARLY_ALWAYS, Field, Labelled, Problem, Reply

NUMBER = forms.IntegerField(min_value=0, max_value=100)
REPLIES = [(value,) for value in range(101)]
LONGEST_ECHO = 20  # Characters of what was typed in place of a number.
BAND = 4  # Nobody hits one point each time, so ratings this close count as one answer.


class Slider(Labelled):
    label = "Slider: each candidate from 0 to 100"
    monotony = f"gave {NEARLY_ALWAYS:.0%} of their ratings within {BAND} points"
    script = "survey/slider.js"
    html = """
{% set name = field.name %}
{% set low, high = field.expected.ranges[0] if field.expected else (0, 100) %}
<div class="answer slider">
  <label for="{{ name }}" dir="auto">{{ caption(field) }}</label>
  <input type="number" id="{{ name }}" name="{{ name }}" value="{{ field.given }}" \
min="{{ low }}" max="{{ high }}" inputmode="numeric" required aria-describedby="{{ name }}-ends\
{% if field.problem %} {{ name }}-problem" aria-invalid="true{% endif %}">
  <p class="ends" id="{{ name }}-ends">\
<span><b>0</b> {{ criterion.low }}</span> <span><b>100</b> {{ criterion.high }}</span></p>
  {% if field.problem %}{{ problem(field) }}{% endif %}
</div>
"""

    @property
    def manner(self) -> str:
        return f"on initially unset sliders from 0 (“{self.low}”) to 100 (“{self.high}”)"

    def read(self, field: Field, words: Wording) -> Reply:
        try:
            return (NUMBER.clean(field.given),)
        except forms.ValidationError:
            field.entered[field.name] = field.given[:LONGEST_ECHO]
            raise Problem(words.rating_needed) from None

    def possible(self, count: int) -> Iterable[Reply]:
        return REPLIES

    def hints(self, words: Wording) -> tuple[str, str]:
        return words.number_hint, words.slider_hint

    def is_monotonous(self, replies: Sequence[Reply]) -> bool:
        ordered = sorted(int(reply[0]) for reply in replies)
        most = round(NEARLY_ALWAYS * len(ordered))
        return any(b - a <= BAND for a, b in zip(ordered, ordered[most - 1 :], strict=False))


KIND = Slider
