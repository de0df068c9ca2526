"""What every instruction-tuned model can be asked, wherever it runs."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from tropelab.systems.base import Candidate, Unreadable


@dataclass(frozen=True)
class Chat:
    user: str
    system: str = ""
    begun: str = ""  # The start of the reply, which the model continues.
    seed: int = 0  # For sampling.

    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.user}]


class Flaw(StrEnum):
    CUT_OFF = "cut off"
    EMPTY = "empty"
    GARBLED = "garbled"
    REFUSED = "refused"

    @property
    def tally(self) -> str:
        """Its key in a model's counts."""
        return f"replies {self}"


def left_out(counts: Mapping[str, int]) -> str:
    """A sentence about the flawed replies, if there were any."""
    told = [f"{counts[flaw.tally]:,} {flaw}" for flaw in Flaw if counts.get(flaw.tally)]
    return (
        f"Replies that were left out, with any for items since changed: {', '.join(told)}."
        if told
        else ""
    )


@dataclass(frozen=True)
class Reply:
    text: str
    flaw: Flaw | None = None


class Assistant(ABC):
    """Each method answers for every chat in its order, or says why that chat cannot be asked."""

    device: str

    def __init__(self) -> None:
        self.provenance: dict[str, object] = {}
        self.counts = Counter[str]()

    @abstractmethod
    def replies(
        self, chats: Sequence[Chat], max_tokens: int, temperature: float
    ) -> list[Reply | Unreadable]: ...

    @abstractmethod
    def odds(self, chats: Sequence[Chat], digits: Sequence[str]) -> list[list[float] | Unreadable]:
        """The probability that the reply begins with each of these."""

    @abstractmethod
    def best_words(
        self, chats: Sequence[Chat], words: Sequence[str], count: int
    ) -> list[list[Candidate] | Unreadable]:
        """Up to `count` of `words` that the model would answer with, from the likeliest."""
