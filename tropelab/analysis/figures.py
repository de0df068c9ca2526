"""The report's figures."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from tropelab.charts import INK, RUST, SOFT, TEAL, label, styled

WIDTH = 8.2  # Inches.
ROW = 0.165
MOST_ITEMS = 150


def item_differences(ratings: pd.DataFrame, system: str, reference: str) -> pd.Series:
    """Mean rating of `system` less that of `reference`, for items that have both, largest first."""
    pair = ratings[ratings["system"].isin([system, reference])]
    means = pair.groupby(["item", "system"], observed=True)["rating"].mean().unstack()
    return (means[system] - means[reference]).dropna().sort_values(ascending=False, kind="stable")


@styled()
def items_figure(ratings: pd.DataFrame, system: str, reference: str) -> Figure:
    """Cohn-Gordon and Bergen's Figure 3: each item's difference, beside both systems' words."""
    shown = item_differences(ratings, system, reference)
    if len(shown) > MOST_ITEMS:
        shown = shown.iloc[[k * (len(shown) - 1) // (MOST_ITEMS - 1) for k in range(MOST_ITEMS)]]
    top, bottom = 0.75, 0.25
    height = top + bottom + ROW * len(shown)
    figure = Figure((WIDTH, height))
    words = _words(ratings[ratings["item"].isin(shown.index)])
    left = 0.68 if words else 0.3
    axes = figure.add_axes((left, bottom / height, 0.98 - left, 1 - (top + bottom) / height))
    axes.barh(range(len(shown)), shown, 0.72, color=[TEAL if d > 0 else RUST for d in shown])
    reach = shown.abs().max() * 1.05 or 1
    axes.set(xlim=(-reach, reach), ylim=(len(shown) - 0.5, -0.5), yticks=[])
    axes.tick_params(labeltop=True, length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x")
    axes.axvline(0, color=SOFT, linewidth=0.8)
    axes.set_title(f"{label(system, 16)} − {label(reference, 16)}", size=9, weight="bold", pad=6)

    columns = [(0.005, "Item", INK, {item: item for item in shown.index})]
    if words:
        columns += [(0.22, system, TEAL, words[system]), (0.45, reference, RUST, words[reference])]
    across = blended_transform_factory(figure.transFigure, axes.transData)
    for x, heading, colour, texts in columns:
        figure.text(x, -1.1, label(heading, 24), transform=across, weight="bold", color=colour)
        for row, item in enumerate(shown.index):
            text = label(texts[item], 30 if words else 40)
            figure.text(x, row, text, transform=across, va="center", size=7.5, color=colour)
    return figure


def _words(ratings: pd.DataFrame) -> dict[str, dict[str, str]]:
    """By system and item: the candidates, best first."""
    if "candidate" not in ratings:
        return {}
    ordered = ratings.sort_values("rank", kind="stable") if "rank" in ratings else ratings
    words: dict[str, dict[str, str]] = {}
    distinct = ordered[["system", "item", "candidate"]].drop_duplicates()
    for system, item, candidate in distinct.itertuples(index=False):
        texts = words.setdefault(system, {})
        texts[item] = f"{texts[item]}, {candidate}" if item in texts else candidate
    return words
