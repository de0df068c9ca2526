"""The best and the worst of n candidates. They get the ranks 1 and n, and all the others 2."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from random import Random

from survey.design.wording import Wording
from survey.responses.base import NEARLY_ALWAYS, About, Criterion, Field, Problem, Reply, ranks


class BestWorst(Criterion):
    label = "Best and worst: the two ends among the candidates"
    about = About.ALL
    outcome = "choices"
    systems = (2, 20)
    monotony = f"chose the same two positions {NEARLY_ALWAYS:.0%} of the time"
    html = """
{% call group(field, distinct=true) %}
  {{ row(field, 0, words.best, field.letters) }}
  {{ row(field, 1, words.worst, field.letters) }}
{% endcall %}
"""

    @property
    def manner(self) -> str:
        return "by choosing the best and the worst of the candidates"

    def read(self, field: Field, words: Wording) -> Reply:
        count = len(field.positions)
        best, worst = field.chosen(count, 0), field.chosen(count, 1)
        if not (best and worst) or best == worst:
            raise Problem(words.ends_needed)
        return _reply(best, worst, count)

    def possible(self, count: int) -> Iterable[Reply]:
        return (_reply(*ends, count) for ends in permutations(range(1, count + 1), 2))

    def simulated(self, likings: Sequence[float], random: Random) -> Reply:
        order = ranks(likings)
        return _reply(order.index(1) + 1, order.index(len(order)) + 1, len(order))


def _reply(best: int, worst: int, count: int) -> Reply:
    return tuple({best: 1, worst: count}.get(position, 2) for position in range(1, count + 1))


KIND = BestWorst
