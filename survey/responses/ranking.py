"""An order of all the candidates. Each gets its rank from a row of buttons, with no dragging."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from random import Random

from survey.design.wording import Wording
from survey.responses.base import (
    NEARLY_ALWAYS,
    About,
    Criterion,
    Expected,
    Field,
    Problem,
    Reply,
    ranks,
)


class Ranking(Criterion):
    label = "Ranking: all the candidates in order"
    about = About.ALL
    outcome = "choices"
    systems = (2, 10)
    monotony = f"gave one order {NEARLY_ALWAYS:.0%} of the time"
    html = """
{% call group(field, field.name ~ "-hint", distinct=true) %}
  <p class="help" id="{{ field.name }}-hint">{{ words.rank_hint }}</p>
  {% for letter in field.letters %}
  {{ row(field, loop.index0, letter, range(1, field.letters|length + 1)) }}
  {% endfor %}
{% endcall %}
"""

    @property
    def manner(self) -> str:
        return "by ranking the candidates, with no ties"

    def read(self, field: Field, words: Wording) -> Reply:
        count = len(field.positions)
        given = tuple(field.chosen(count, row) or 0 for row in range(count))
        if sorted(given) != list(range(1, count + 1)):
            raise Problem(words.ranks_needed)
        return given

    def possible(self, count: int) -> Iterable[Reply]:
        return permutations(range(1, count + 1))

    def examples(self, expected: Expected) -> Iterable[Reply]:
        """There are too many orders to try. If any passes, then giving each rank in turn to the
        candidate whose range has begun and ends soonest does (earliest deadline first)."""
        waiting, best = dict(enumerate(expected.ranges)), {}
        for rank in range(1, len(waiting) + 1):
            place = min(waiting, key=lambda p: (waiting[p][0] > rank, waiting[p][1]))
            best[place] = rank
            del waiting[place]
        order = [best[place] for place in sorted(best)]
        return [tuple(order[turn:] + order[:turn]) for turn in range(len(order))]

    def simulated(self, likings: Sequence[float], random: Random) -> Reply:
        return ranks(likings)


KIND = Ranking
