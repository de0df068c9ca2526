"""The look that all figures share, and their files."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from tropelab.sequences import common_start

INK, SOFT, LINE, TEAL, RUST = "#1e2528", "#566166", "#dcd9d0", "#14626b", "#b5541c"
SHADES = LinearSegmentedColormap.from_list("rating", [RUST, "#f3ead9", TEAL])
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
    "pdf.fonttype": 42,  # Publishers refuse Type 3. Each further font, such as bold, is slow.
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


def labels(texts: Iterable[str], width: int) -> list[str]:
    """Like `label`, but texts that would be cut alike show where they begin to differ."""
    lines = [label(text, len(text)) for text in texts]
    alike = defaultdict(list)
    for line in dict.fromkeys(lines):
        alike[label(line, width)].append(line)
    short = {}
    for cut, same in alike.items():
        if len(same) == 1:
            short[same[0]] = cut
            continue
        common, head = common_start(same), same[0][: width // 4]
        word = re.search(rf"[^\W_]{{0,{width // 4}}}$", common)
        ends = [line[word.start() if word else len(common) :] for line in same]
        shown = labels(ends, max(width - len(head) - 1, 4))
        short |= {line: f"{head}…{end}" for line, end in zip(same, shown, strict=True)}
    return [short[line] for line in lines]
