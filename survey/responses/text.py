"""An answer in the participant's own words."""

from collections.abc import Iterable, Sequence
from random import Random

from survey.design.wording import Wording, filled
from survey.pages.texts import occurrences
from survey.responses.base import LONGEST_ANSWER, About, Criterion, Expected, Field, Problem, Reply
from tropelab.tables.text import fold

SIMULATED = [f"simulated answer {number}" for number in range(1, 9)]


class FreeText(Criterion):
    label = "Text: an answer for the item, in their own words"
    about = About.ITEM
    systems = (0, Criterion.systems[1])
    html = """
{% call group(field) %}{{ typed(field, rows=2, required=true) }}{% endcall %}
"""

    @property
    def manner(self) -> str:
        return "in their own words"

    def read(self, field: Field, words: Wording) -> Reply:
        if not field.given:
            raise Problem(words.answer_needed)
        if len(field.given) > LONGEST_ANSWER:
            raise Problem(filled(words.too_long, most=LONGEST_ANSWER))
        return field.given

    def possible(self, count: int) -> Iterable[Reply]:
        return SIMULATED

    def accepts(self, reply: Reply, expected: Expected) -> bool:
        """It must hold one of the accepted texts as whole words, in any letter case."""
        return any(occurrences(text, str(reply)) for text in expected.texts)

    def examples(self, expected: Expected) -> Iterable[Reply]:
        return [*expected.texts, *SIMULATED]

    def simulated(self, likings: Sequence[float], random: Random) -> Reply:
        """A few answers are common, and the others rare."""
        return random.choices(SIMULATED, [1 / rank for rank in range(1, len(SIMULATED) + 1)])[0]

    def is_monotonous(self, replies: Sequence[Reply]) -> bool:
        return super().is_monotonous([fold(str(reply)) for reply in replies])


KIND = FreeText
