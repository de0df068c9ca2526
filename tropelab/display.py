"""Results that read the same in a terminal and in a notebook."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

WIDTH = 100
SIMULATED = "SIMULATED: no person gave these ratings, so they show nothing real."


@dataclass(frozen=True)
class Grid:
    """A table of texts. Its first columns are aligned to the left, and the rest to the right."""

    rows: Sequence[Sequence[str]]  # The header first.
    text_columns: int = 1

    def __bool__(self) -> bool:
        return len(self.rows) > 1

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        return "\n".join(self._line(row, widths) for row in self.rows)

    def _line(self, row: Sequence[str], widths: list[int]) -> str:
        cells = (
            cell.ljust(width) if place < self.text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        return "  ".join(cells).rstrip()

    def html(self) -> str:
        header, *body = self.rows
        rows = [self._row(header, "th"), *(self._row(row, "td") for row in body)]
        return f"<table>{''.join(rows)}</table>"

    def _row(self, row: Sequence[str], tag: str) -> str:
        cells = []
        for place, cell in enumerate(row):
            side = "left" if place < self.text_columns else "right"
            cells.append(f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>')
        return f"<tr>{''.join(cells)}</tr>"


Block = Grid | Sequence[str]  # A table, or a group of paragraphs.


class Result:
    """A subclass gives its `blocks`. A dataclass needs `repr=False` to be shown by them."""

    def blocks(self) -> Iterator[Block]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(_text(block) for block in self.blocks() if block)

    def _repr_html_(self) -> str:
        # These classes keep Jupyter from reading a user's dollar signs as mathematics.
        body = "".join(map(_html, self.blocks()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def as_json(record: Any) -> dict[str, Any]:
    """A dataclass as JSON reads back: with lists for tuples, and texts for keys."""
    return json.loads(json.dumps(asdict(record)))


def _text(block: Block) -> str:
    if isinstance(block, Grid):
        return str(block)
    return "\n".join(textwrap.fill(each, WIDTH, break_on_hyphens=False) for each in block)


def _html(block: Block) -> str:
    if isinstance(block, Grid):
        return block.html()
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in block)
