"""Figures of ratings on a scale, and of choices."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tropelab.charts import INK, SHADES, WIDTH, labels, styled
from tropelab.tables.ratings.scale import Scale

MOST_NUMBERED = 20  # Systems whose matrix has room for its numbers.


@styled()
def points_figure(ratings: pd.DataFrame, systems: list[str], scale: Scale) -> Figure:
    points = np.arange(scale.low, scale.high + 1)
    shares = pd.crosstab(ratings["system"], ratings["rating"], normalize="index")
    shares = shares.reindex(index=systems, columns=points, fill_value=0)
    figure = Figure((WIDTH, 1 + 0.32 * len(systems)), layout="constrained")
    axes, left = figure.subplots(), np.zeros(len(systems))
    for point, shade in zip(points, np.linspace(0, 1, len(points)), strict=True):
        own = shares[point].to_numpy()
        bars = axes.barh(range(len(own)), own, 0.75, left, color=SHADES(shade), label=f"{point:g}")
        texts = [f"{share:.0%}" if share >= 0.06 else "" for share in own]
        axes.bar_label(bars, texts, label_type="center", color=_ink(shade), size=8)
        left = left + own
    axes.set_yticks(range(len(systems)), labels(systems, 40), color=INK)
    axes.set(xlim=(0, 1), ylim=(len(systems) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper center", ncols=min(len(points), 11), frameon=False)
    return figure


@styled()
def wins_figure(ratings: pd.DataFrame, systems: list[str]) -> Figure:
    table = ratings.pivot_table("rating", "system", "opponent", observed=True)
    wins, count = table.reindex(index=systems, columns=systems).to_numpy(float), len(systems)
    figure = Figure((WIDTH, min(1.4 + 0.4 * count, 2 + 0.2 * max(count, 25))), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(wins, SHADES, vmin=0, vmax=100, aspect="auto", interpolation="nearest")
    if count <= MOST_NUMBERED:
        for row, column in np.argwhere(np.isfinite(wins)).tolist():
            share = wins[row, column]
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", c=_ink(share / 100))
    names = [f"{name}  {n}" for n, name in enumerate(labels(systems, 36), 1)]
    axes.set_yticks(range(count), names, color=INK)
    axes.set_xticks(range(count), [str(n + 1) for n in range(count)], color=INK)
    axes.set_xlabel("Against the system of that number; white where they never met")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="Won, %", aspect=30)
    return figure


def _ink(shade: float) -> str:
    return "white" if abs(shade - 0.5) > 0.32 else INK
