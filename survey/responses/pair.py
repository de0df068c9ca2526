"""A choice between two candidates. The chosen one has rank 1, and in a tie both have."""

from collections.abc import Sequence
from random import Random

import pydantic

from survey.design.wording import Wording
from survey.responses.base import NEARLY_ALWAYS, About, Criterion, Field, Problem, Reply, ranks

FIRST, SECOND, TIE = (1, 2), (2, 1), (1, 1)
UNNOTICED = 10  # A simulated person calls it a tie if their two likings are this close.


class Pair(Criterion):
    label = "Pair: one of two candidates"
    about = About.ALL
    outcome = "choices"
    systems = (2, 2)
    has_ties = True
    monotony = f"chose one side, or neither, {NEARLY_ALWAYS:.0%} of the time"
    html = """
{% call group(field) %}
  {{ radios(field, field.letters + ((words.tie,) if criterion.tie else ()), "sides") }}
{% endcall %}
"""

    tie: bool = pydantic.Field(False, title="People may answer that there is no difference")

    @property
    def manner(self) -> str:
        return "by choosing one of two candidates, " + ("or a tie" if self.tie else "with no tie")

    def read(self, field: Field, words: Wording) -> Reply:
        replies = self.possible(2)
        if not (button := field.chosen(len(replies))):
            raise Problem(words.choice_needed)
        return replies[button - 1]

    def possible(self, count: int) -> list[Reply]:
        return [FIRST, SECOND, TIE] if self.tie else [FIRST, SECOND]

    def simulated(self, likings: Sequence[float], random: Random) -> Reply:
        return TIE if self.tie and abs(likings[0] - likings[1]) < UNNOTICED else ranks(likings)


KIND = Pair
