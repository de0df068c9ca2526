"""A slider from 0 to 100. It is a number field, until static/survey/slider.js makes it a slider."""

from django import forms

from survey.design.schema import Text
from survey.design.wording import Wording
from survey.responses.base import Criterion, Field, Problem

NUMBER = forms.IntegerField(min_value=0, max_value=100)
LONGEST_ECHO = 20  # Characters of what was typed in place of a number.


class Slider(Criterion):
    outcome = "continuous"
    html = """
{% set low, high = field.expected or (0, 100) %}
<div class="answer slider">
  <label for="{{ field.name }}" dir="auto">{{ field.text|breakable }}</label>
  <input type="number" id="{{ field.name }}" name="{{ field.name }}" value="{{ field.entered }}" \
min="{{ low }}" max="{{ high }}" inputmode="numeric" required \
aria-describedby="{{ field.name }}-ends\
{% if field.problem %} {{ field.name }}-problem" aria-invalid="true{% endif %}">
  <p class="ends" id="{{ field.name }}-ends">\
<span><b>0</b> {{ criterion.low }}</span> <span><b>100</b> {{ criterion.high }}</span></p>
  {% if field.problem %}
  <p class="problem" id="{{ field.name }}-problem">{{ field.problem }}</p>
  {% endif %}
</div>
"""

    low: Text
    high: Text

    @property
    def values(self) -> range:
        return range(101)

    @property
    def manner(self) -> str:
        return f"on initially unset sliders from 0 (“{self.low}”) to 100 (“{self.high}”)"

    def read(self, field: Field, words: Wording) -> int:
        try:
            return NUMBER.clean(field.entered)
        except forms.ValidationError:
            field.entered = field.entered[:LONGEST_ECHO]
            raise Problem(words.rating_needed) from None

    def hints(self, words: Wording) -> tuple[str, str]:
        return words.number_hint, words.slider_hint


KIND = Slider
