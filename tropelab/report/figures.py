"""The report's figures."""

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from tropelab.charts import INK, RUST, SOFT, TEAL, WIDTH, label, styled
from tropelab.statistics.contrasts import Numbers

ROW = 0.165


@styled()
def estimates_figure(rows: list[tuple[str, Numbers]], reference: str, unit: str) -> Figure:
    figure = Figure((WIDTH, 0.9 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, (_, numbers) in enumerate(rows):
        axes.plot([numbers.ci_low, numbers.ci_high], [place, place], color=TEAL, linewidth=1.6)
        axes.plot(numbers.estimate, place, "o", color=TEAL)
    axes.axvline(0, color=SOFT, linewidth=0.8)
    axes.set_yticks(range(len(rows)), [label(name, 48) for name, _ in rows], color=INK)
    axes.set(
        ylim=(len(rows) - 0.5, -0.5),
        xlabel=f"{unit.capitalize()} above {label(reference, 40)}, with 95% CI",
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


@styled()
def items_figure(
    differences: pd.Series,
    reach: float,
    system: str,
    reference: str,
    words: dict[str, dict[str, str]],
) -> Figure:
    """Cohn-Gordon and Bergen's Figure 3: each item's difference, beside both systems' words."""
    top, bottom, count = 0.6, 0.22, len(differences)
    height, left = top + bottom + ROW * count, 0.68 if words else 0.3
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((left, bottom / height, 0.98 - left, 1 - (top + bottom) / height))
    axes.barh(range(count), differences, 0.72, color=[TEAL if d > 0 else RUST for d in differences])
    axes.set(xlim=(-reach, reach), ylim=(count - 0.5, -0.5), yticks=[])
    axes.tick_params(labeltop=True, length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x")
    axes.axvline(0, color=SOFT, linewidth=0.8)
    axes.set_title(f"{label(system, 16)} − {label(reference, 16)}", size=9, weight="bold", pad=6)

    columns = [(0.005, "Item", INK, {item: item for item in differences.index})]
    if words:
        columns += [(0.22, system, TEAL, words[system]), (0.45, reference, RUST, words[reference])]
    across = blended_transform_factory(figure.transFigure, axes.transData)
    for x, heading, colour, texts in columns:
        figure.text(x, -1.1, label(heading, 24), transform=across, weight="bold", color=colour)
        for row, item in enumerate(differences.index):
            text = label(texts[item], 30 if words else 40)
            figure.text(x, row, text, transform=across, va="center", size=7.5, color=colour)
    return figure


@styled()
def grid_figure(means: pd.DataFrame) -> Figure:
    """Every item's mean rating for each of many systems."""
    figure = Figure((WIDTH, 1.2 + 0.22 * means.shape[1]), layout="constrained")
    axes = figure.subplots()
    shades = LinearSegmentedColormap.from_list("rating", [RUST, "#f3ead9", TEAL])
    image = axes.imshow(means.T, shades, aspect="auto", interpolation="nearest")
    axes.set_yticks(range(means.shape[1]), [label(name, 30) for name in means.columns], color=INK)
    axes.set(xticks=[], xlabel=f"{len(means):,} items, from the highest rated to the lowest")
    figure.colorbar(image, label="Mean rating", aspect=30)
    return figure
