"""A model's score for each candidate of a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

lazy import pandas as pd

from tropelab.display import Block, Grid, Result
from tropelab.errors import counted, quote
from tropelab.systems.base import Model, Score
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Wanted
from tropelab.tables.items import COLUMNS, items_of
from tropelab.tables.read import read_table
from tropelab.tables.text import free_heading

REQUIRED, OPTIONAL = ("item", "candidate"), ("system", *COLUMNS[1:])
HEADER = ("item", "system", "candidate", "score", "problem")
MOST_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Scored(Result):
    model: str
    rows: Sequence[tuple[str, str | None, str, Score]]  # Item, system, candidate and score.
    notes: list[str]  # From reading the table.
    cells: Sequence[Mapping[str, str]]  # Each row's further ones, by heading.

    @property
    def has_any(self) -> bool:
        return any(score.value is not None for *_, score in self.rows)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each of the table's candidates, in their order."""
        return pd.DataFrame(self.to_dict()["results"]).astype({"score": float})

    def to_dict(self) -> dict[str, Any]:
        results = [
            {
                "item": item,
                "system": system,
                "candidate": candidate,
                "score": score.value,
                "problem": score.problem or None,
            }
            for item, system, candidate, score in self.rows
        ]
        return {"results": results, "notes": list(self.notes)}

    def table_rows(self) -> Iterator[Sequence[Any]]:
        header = list(HEADER)
        used = (
            key for cells in self.cells for key, cell in cells.items() if cell and key != "item"
        )
        others = list(dict.fromkeys(used))
        for key in others:
            header.append(free_heading(key, "other ", header))
        yield header
        for (*texts, score), cells in zip(self.rows, self.cells, strict=True):
            yield [*texts, score.value, score.problem, *(cells.get(key, "") for key in others)]

    def blocks(self) -> Iterator[Block]:
        scored = [row for row in self.rows if not row[-1].problem]
        yield [f"{self.model} scored {len(scored):,} of {counted(len(self.rows), 'candidate')}."]
        cells = [[item, text, f"{score.value:.3f}"] for item, _, text, score in scored[:MOST_SHOWN]]
        yield Grid([["Item", "Candidate", "Score"], *cells], text_columns=2)
        skipped = [
            f"Skipped {quote(text)} in {quote(item)}: {score.problem}"
            for item, _, text, score in self.rows
            if score.problem
        ]
        lines = skipped[:MOST_SHOWN]
        if max(len(scored), len(skipped)) > MOST_SHOWN:
            lines.append("These are the first; --out, --json and Python's `.table` have them all.")
        yield lines + self.notes


def score_table(model: Model, source: Source, headings: Mapping[str, str]) -> Scored:
    table = read_table(source, Wanted(REQUIRED, OPTIONAL, mapped=headings), others=True)
    items, texts = items_of(table), table.texts("candidate", may_be_empty=True)
    given = [(item, text) for item, text in zip(items, texts, strict=True) if text]
    scores = iter(model.score(given))
    systems: Sequence[str | None] = table.columns.get("system") or [None for _ in texts]
    rows = [
        (item.text, system, text, next(scores) if text else Score(problem="the candidate is empty"))
        for item, system, text in zip(items, systems, texts, strict=True)
    ]
    return Scored(model.options.model, rows, table.named_notes(), [item.cells() for item in items])
