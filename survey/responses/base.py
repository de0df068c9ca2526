"""What a kind of response must give. Assignment, storage, flags and the page's frame are shared."""

from abc import abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from survey.design.schema import Schema, Text
from survey.design.wording import Wording, filled

HIGHEST_VALUE = 100  # That the database stores.
Range = tuple[int, int]  # Of the values that a check or a practice item accepts.


class Problem(Exception):
    """What was entered is no answer. The message is for the participant."""


@dataclass
class Field:
    """One thing to answer. Its name is its place on the page, which says nothing of a system."""

    name: str
    text: str
    entered: str = ""
    problem: str = ""
    expected: Range | None = None  # After a practice item was answered otherwise.


class Criterion(Schema):
    """A question about each candidate. A subclass is a kind of response; its fields are options."""

    outcome: ClassVar[str]  # The module of tropelab.statistics.outcomes that analyses it.
    # Jinja, for one `field` of this `criterion`, with the study's `words`. Its controls have the
    # field's name and the first has it as its ID. Their constraints hold once it is answered.
    html: ClassVar[str]

    name: str = ""
    text: Text

    @property
    @abstractmethod
    def values(self) -> range:
        """What an answer may be stored as."""

    @property
    @abstractmethod
    def manner(self) -> str:
        """How it is answered, for the methods paragraph and the printout: "on sliders from…"."""

    @abstractmethod
    def read(self, field: Field, words: Wording) -> int:
        """The value that was entered. Raises Problem if there is none."""

    def hints(self, words: Wording) -> tuple[str, str]:
        """How to answer, without JavaScript and with it."""
        return "", ""

    def unexpected(self, expected: Range, words: Wording) -> str:
        """For someone who answers a practice item outside its range."""
        return filled(words.out_of_range, low=expected[0], high=expected[1])

    def simulated(self, liking: float) -> int:
        """The answer of someone whose liking is this, where 0 and 100 are the ends of a scale."""
        steps = len(self.values) - 1
        return self.values[min(max(round(liking * steps / 100), 0), steps)]

    def simulated_example(self, accepted: Range, passes: bool, random: Random) -> int:
        low, high = accepted
        return random.choice(
            [v for v in self.values if (low <= v <= high) == passes] or self.values
        )
