"""The look that all figures share, and their files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure

INK, SOFT, LINE, TEAL, RUST = "#1e2528", "#566166", "#dcd9d0", "#14626b", "#b5541c"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # A user's "$" is a dollar sign.
    "axes.edgecolor": LINE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "grid.linewidth": 0.5,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "svg.fonttype": "none",  # Text stays text, in whichever script the reader's fonts have.
    "svg.hashsalt": "tropelab",
    "pdf.fonttype": 42,
}
WIDTH = 8.2  # Of a report's figures, in inches.


@dataclass(frozen=True)
class Picture:
    section: str  # Of the report.
    name: str  # Of its files.
    caption: str
    figure: Figure


@contextmanager
def styled() -> Iterator[None]:
    """Figures are both built and saved inside this. It also serves as a decorator."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@styled()
def render(figure: Figure, kind: str, watermark: str = "") -> bytes:
    """The figure as "svg", "pdf" or "png"."""
    mark = figure.text(0.005, 0.998, watermark, color=RUST, weight="bold", va="top")
    file = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
    figure.savefig(file, format=kind, dpi=150, metadata=undated.get(kind))
    mark.remove()
    return file.getvalue()


def label(text: str, width: int) -> str:
    """A user's text on one line of at most `width` characters."""
    line = "".join(c for c in " ".join(text.split()) if c.isprintable())
    return line if len(line) <= width else line[: width - 1] + "…"
