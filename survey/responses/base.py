"""What a kind of response must give. Assignment, storage, flags and the page's frame are shared."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from random import Random
from typing import ClassVar, Self

import pydantic

from survey.design.schema import Schema, Text
from survey.design.wording import Wording, filled

HIGHEST_VALUE = 100  # That the database stores.
MOST_SHOWN = 100  # Candidates on one page.
LONGEST_ANSWER = 5000  # Characters.
NEARLY_ALWAYS = 0.95  # The share of equal answers that is flagged as straight-lining.

Range = tuple[int, int]
Reply = tuple[int, ...] | str  # A value for each candidate that the field is about, or a text.


class About(Enum):
    """What one answer is about. The value names the table that exports such answers."""

    EACH = "ratings"  # One candidate. The value stored is its rating.
    ALL = "choices"  # The page's candidates. Each gets a rank, where 1 is the best.
    ITEM = "texts"  # The item, which then needs no candidates.


class Problem(Exception):
    """What was entered is no answer. The message is for the participant."""


@dataclass
class Field:
    """One thing to answer. Its name is its place on the page, which says nothing of a system."""

    name: str
    text: str  # Its label.
    positions: tuple[int, ...] = ()  # Of the candidates that it is about, from 1.
    letters: tuple[str, ...] = ()  # By which the page names those, if it does.
    help: str = ""
    entered: dict[str, str] = field(default_factory=dict)  # By the name of each control.
    problem: str = ""
    expected: Expected | None = None  # After a practice item was answered otherwise.

    @property
    def given(self) -> str:
        """What was entered in its first control."""
        return self.entered.get(self.name, "")

    def control(self, number: int) -> str:
        """The name of a control, counting from 0."""
        return f"{self.name}-{number}" if number else self.name

    def chosen(self, among: int, control: int = 0) -> int | None:
        """Which of a group's radio buttons is on. Their values count from 1."""
        buttons = {str(number): number for number in range(1, among + 1)}
        return buttons.get(self.entered.get(self.control(control), ""))


@dataclass(frozen=True)
class Expected:
    """What a check or a practice item accepts in one field."""

    ranges: Sequence[Range]  # For each of the field's candidates.
    texts: Sequence[str]


class Criterion(Schema):
    """One question that is asked on each item's page.

    A subclass is a kind of response. Its further fields are its options, in a study file and in
    the dashboard, where a field's title is its label.
    """

    label: ClassVar[str]  # In the dashboard's list of kinds.
    about: ClassVar[About] = About.EACH
    outcome: ClassVar[str | None] = None  # The module of tropelab.statistics.outcomes for it.
    systems: ClassVar[Range] = (1, MOST_SHOWN)  # The fewest and the most that a page may have.
    # Whether two equal ranks are a tie. Otherwise nothing was said about those two.
    has_ties: ClassVar[bool] = False
    monotony: ClassVar[str] = f"gave one answer {NEARLY_ALWAYS:.0%} of the time"
    # Jinja, for one `field` of this `criterion`, with the study's `words` and the macros of
    # templates/survey/controls.html. Its controls' constraints hold once it is answered.
    html: ClassVar[str]
    script: ClassVar[str] = ""  # A static file that improves on that, where JavaScript is on.

    name: str = pydantic.Field("", max_length=50)
    text: Text
    help: str = ""
    response: str

    @property
    @abstractmethod
    def manner(self) -> str:
        """What follows "They answered “…”" in the methods paragraph and the printout."""

    @abstractmethod
    def read(self, field: Field, words: Wording) -> Reply:
        """What was entered. Raises Problem if that is no answer."""

    @abstractmethod
    def possible(self, count: int) -> Iterable[Reply]:
        """Every answer to a field about `count` candidates, from the lowest."""

    def worded(self, words: Wording) -> Self:
        """With the study's wording for the labels that it lacks."""
        return self

    def hints(self, words: Wording) -> tuple[str, str] | None:
        """How to answer, without JavaScript and with it."""
        return None

    def accepts(self, reply: Reply, expected: Expected) -> bool:
        pairs = zip(reply, expected.ranges, strict=True)
        return all(value in range(low, high + 1) for value, (low, high) in pairs)

    def unexpected(self, expected: Expected, words: Wording) -> str:
        """For someone who answers a practice item otherwise."""
        return words.unexpected

    def examples(self, expected: Expected) -> Iterable[Reply]:
        """Answers among which some pass a check and some fail it, if any can."""
        return self.possible(len(expected.ranges))

    @property
    def span(self) -> int | None:
        """From the lowest rating to the highest, if each candidate gets one."""
        return len(list(self.possible(1))) - 1 if self.about is About.EACH else None

    def simulated(self, likings: Sequence[float], random: Random) -> Reply:
        """The answer of someone who likes the candidates this much, from about 0 to 100."""
        replies = list(self.possible(1))
        last = len(replies) - 1
        return replies[min(max(round(likings[0] * last / 100), 0), last)]

    def is_monotonous(self, replies: Sequence[Reply]) -> bool:
        """Whether one person's answers are nearly all the same, as `monotony` words it."""
        return max(Counter(replies).values()) >= round(NEARLY_ALWAYS * len(replies))


class Labelled(Criterion):
    """A rating between two labelled ends."""

    outcome = "continuous"

    low: str = pydantic.Field("", title="Label of the low end")
    high: str = pydantic.Field("", title="Label of the high end")

    def worded(self, words: Wording) -> Self:
        return self.model_copy(
            update={"low": self.low or words.low, "high": self.high or words.high}
        )

    def unexpected(self, expected: Expected, words: Wording) -> str:
        ((low, high),) = expected.ranges
        return filled(words.out_of_range, low=low, high=high) if low < high else words.unexpected


def ranks(likings: Sequence[float]) -> tuple[int, ...]:
    """Each one's rank, where the best liked has 1."""
    order = sorted(range(len(likings)), key=lambda place: -likings[place])
    return tuple(order.index(place) + 1 for place in range(len(likings)))
