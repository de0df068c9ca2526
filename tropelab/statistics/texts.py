"""The most frequent typed answers for each item."""

from dataclasses import dataclass

import pandas as pd

from tropelab.statistics.analyses import require_someone
from tropelab.tables.text import commonest

MOST_SHOWN = 5


@dataclass(frozen=True)
class Counted:
    text: str
    count: int


@dataclass(frozen=True)
class ItemAnswers:
    item: str
    context: str
    total: int
    answers: list[Counted]  # All of them, the most frequent first.


@dataclass(frozen=True)
class Tally:
    criterion: str
    participants: int
    items: list[ItemAnswers]

    @property
    def answers(self) -> int:
        return sum(item.total for item in self.items)


def tally(criterion: str, texts: pd.DataFrame) -> Tally:
    rows, items = require_someone(texts), []
    for (item, context), own in rows.groupby(["item", "context"], sort=False)["text"]:
        answers = [Counted(*each) for each in commonest(own)]
        items.append(ItemAnswers(str(item), str(context), len(own), answers))
    return Tally(criterion, rows["participant"].nunique(), items)
