"""A model that answers a criterion's question about each candidate, as a participant would.

Its score is the mean answer, weighted by the model's probability of each.
"""

from collections.abc import Iterator, Sequence
from itertools import batched

from tropelab.systems.assistants.asking import Asking
from tropelab.systems.assistants.base import Chat
from tropelab.systems.base import Score, Unreadable
from tropelab.systems.catalog.judge import JudgeOptions
from tropelab.tables.items import ItemRow

MOST_POINTS = 9  # An answer is then one digit, and none is the start of another.
LEAST_SHARE = 0.05  # Of the model's replies that must be an answer at all.
BEGUN = "My answer is"
PAIRS_AT_ONCE = 2048


class Judge(Asking):
    options: JudgeOptions

    def __init__(self, options: JudgeOptions) -> None:
        super().__init__(options)
        low, high = options.ends
        count = min(high - low + 1, MOST_POINTS)
        self.values = [low + (high - low) * n / (count - 1) for n in range(count)]
        self.digits = [str(n) for n in range(1, count + 1)]
        self.rubric = _rubric(options, count)
        self.provenance |= {"rubric": self.rubric, "scores": [low, high]}

    def score(self, pairs: Sequence[tuple[ItemRow, str]]) -> Iterator[Score]:
        for some in batched(pairs, PAIRS_AT_ONCE):
            chats = [self.chat_for(*pair) for pair in some]
            found = self.asked(lambda ok: self.assistant.odds(ok, self.digits), chats)
            yield from map(self._weighted, found)

    def chat_for(self, item: ItemRow, candidate: str) -> Chat | Unreadable:
        """The rubric comes first, since a model reads a shared start only once."""
        context = "Context: {context}\n" if item.context else ""
        prompt = (
            self.options.prompt or "{rubric}\n\n" + context + "Item: {item}\nCandidate: {candidate}"
        )
        parts = {"rubric": self.rubric, "candidate": candidate}
        return self.chat_about(item, prompt, "" if self.options.hosted else BEGUN, parts)

    def _weighted(self, odds: list[float] | Unreadable) -> Score:
        if isinstance(odds, Unreadable):
            return Score(problem=str(odds))
        if not (share := sum(odds)) >= LEAST_SHARE:
            return Score(problem=f"only {share:.1%} of the model's replies would be an answer")
        return Score(sum(p * value for p, value in zip(odds, self.values, strict=True)) / share)


def _rubric(options: JudgeOptions, count: int) -> str:
    labels = options.labels or [options.low, options.high]
    if len(labels) == count:
        named = dict(enumerate(labels, 1))
    else:
        named = {1: labels[0], count: labels[-1]}
    lines = [options.instructions, "Answer this question about the candidate below."]
    lines += [options.question, options.guidance]
    lines += [f"{number} = {label}" for number, label in named.items() if label]
    lines.append(f"Reply with one number from 1 to {count}, and nothing else.")
    return "\n".join(filter(None, lines))
