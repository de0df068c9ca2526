"""Cohn-Gordon and Bergen's Figures 1, 2 and 4, computed for coordinates that we chose."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from torch import Tensor

from tropelab.charts import INK, RUST, SOFT, TEAL, styled
from tropelab.systems.metaphor.illustration.plane import Plane, Point, grid

ANIMALS = Plane(
    target=(0, 0),
    # A listener prefers the projection on which the source asks least of the prior.
    utterances={"man": (0, 0), "shark": (1.4, 0.7), "fish": (0.7, -1.2)},
    projections={"aquatic": (1, 0), "vicious": (0, 1)},
    sigma1=0.4,
    sigma2=0.25,
)
LOW, HIGH, STEPS = -1.6, 2.0, 181
STATES = grid(LOW, HIGH, STEPS)
SHADES = LinearSegmentedColormap.from_list("belief", ["white", "#8cc3c8", TEAL])


@styled()
def literal_listener() -> Figure:
    return _heatmaps(
        {
            "The prior, centred on “man”": ANIMALS.prior(STATES),
            "L0 after “The man is a shark”": ANIMALS.literal_listener(STATES, "shark"),
        }
    )


@styled()
def pragmatic_listener() -> Figure:
    return _heatmaps(
        {
            f"L1 after “The man is a {word}”": ANIMALS.pragmatic_listener(STATES, word).sum(dim=-1)
            for word in ("fish", "shark")
        }
    )


@styled()
def projections() -> Figure:
    figure = Figure((4.4, 4), layout="constrained")
    axes = figure.subplots()
    words = {"soldier": (0.9, 0.45), "predator": (0.45, 0.85)}
    for name, angle, colour in (("endurance", 0.12, TEAL), ("ruthlessness", 1.42, RUST)):
        direction = np.array([np.cos(angle), np.sin(angle)])
        x, y = 1.25 * direction
        axes.annotate("", (x, y), (0, 0), arrowprops={"color": colour, "arrowstyle": "->"})
        axes.annotate(name, (x, y + 0.04), color=colour, ha="center", weight="bold")
        for point in words.values():
            foot = direction * (direction @ point)
            axes.plot(*np.transpose([point, foot]), ":", color=colour)
            axes.plot(*foot, "o", color=colour, markersize=4)
    _mark(axes, words)
    axes.set(xlim=(-0.1, 1.45), ylim=(-0.1, 1.45), aspect=1, xticks=[], yticks=[])
    axes.set_title("Two words projected onto two adjectives")
    return figure


def _heatmaps(beliefs: dict[str, Tensor]) -> Figure:
    figure = Figure((7.4, 3.7), layout="constrained")
    across, up = ANIMALS.projections
    for place, (title, belief) in enumerate(beliefs.items(), 1):
        axes = figure.add_subplot(1, len(beliefs), place)
        heights = belief.view(STEPS, STEPS).T.numpy()
        axes.imshow(heights, SHADES, origin="lower", extent=(LOW, HIGH, LOW, HIGH))
        _mark(axes, ANIMALS.utterances)
        axes.set_title(title)
        axes.set_xlabel(across, color=SOFT)
        axes.set_ylabel(up, color=SOFT)
    return figure


def _mark(axes: Axes, words: dict[str, Point]) -> None:
    for word, point in words.items():
        axes.plot(*point, "o", color=INK, markeredgecolor="white")
        axes.annotate(word, point, (5, 5), textcoords="offset points")


PICTURES = {
    "literal-listener": literal_listener,
    "projections": projections,
    "pragmatic-listener": pragmatic_listener,
}
