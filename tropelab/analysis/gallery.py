"""Which figures a report has, and what each one says."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from tropelab.analysis import figures, prose
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import included
from tropelab.analysis.stats.structure import MOST_SYSTEMS_WITH_SLOPES

ITEMS_A_PAGE = 55
MOST_ITEMS = 3 * ITEMS_A_PAGE


@dataclass(frozen=True)
class Picture:
    section: str
    name: str
    caption: str
    figure: Figure


def item_means(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row for each item and system: the mean rating, how many, and the candidates, best first."""
    keys = ["item", "system"]
    table = ratings.groupby(keys, observed=True)["rating"].agg(mean="mean", ratings="size")
    if "candidate" in ratings:
        distinct = ratings.drop_duplicates([*keys, "candidate"]).astype({"candidate": str})
        ordered = distinct.sort_values("rank", kind="stable") if "rank" in ratings else distinct
        table["candidates"] = ordered.groupby(keys, observed=True)["candidate"].agg(", ".join)
    return table.reset_index()


def pictures(results: Results, by_item: pd.DataFrame) -> Iterator[Picture]:
    data, ratings = results.data, included(results.data.ratings)
    systems = [data.reference, *(c.system for c in prose.with_reference(results.main, data))]
    if len(systems) == 2:
        rows = [(prose.title(a.name), a.contrasts[0]) for a in results.analyses]
    else:
        contrasts = sorted(prose.with_reference(results.main, data), key=lambda c: -c.estimate)
        rows = [(contrast.system, contrast) for contrast in contrasts]
    caption = "The intervals are not adjusted for the number of comparisons." * (len(systems) > 2)
    yield Picture("estimates", "estimates", caption, figures.estimates_figure(rows, data.reference))

    means = by_item.pivot(index="item", columns="system", values="mean")
    if len(systems) > MOST_SYSTEMS_WITH_SLOPES:
        ordered = means.loc[_best_first(means.mean(axis=1)), _best_first(means.mean())]
        caption = "White cells have no rating. items.csv has the numbers and each system's words."
        yield Picture("by_item", "items", caption, figures.grid_figure(ordered))
    else:
        for number, system in enumerate(systems[1:], 1):
            yield from _item_pages(by_item, means, system, data.reference, number)

    ends = ratings["rating"].isin([data.scale.low, data.scale.high]).mean()
    caption = f"Each system's ratings and their mean. {ends:.0%} lie at an end of the scale."
    figure = figures.distributions_figure(ratings, systems, data.scale)
    yield Picture("distributions", "distributions", caption, figure)
    caption = (
        "Ratings on a bounded scale seldom leave normal residuals. The test compares means over "
        "many items and people, and holds its level in simulations with such ratings."
    )
    figure = figures.residuals_figure(results.main.model.residuals)
    yield Picture("diagnostics", "residuals", caption, figure)


def _best_first(values: pd.Series) -> pd.Index:
    return values.dropna().sort_values(ascending=False, kind="stable").index


def _item_pages(
    by_item: pd.DataFrame, means: pd.DataFrame, system: str, reference: str, number: int
) -> Iterator[Picture]:
    shown = (differences := means[system] - means[reference])[_best_first(differences)]
    caption = (
        f"{system} has the higher mean rating on {(shown > 0).sum():,} of {len(shown):,} items. "
        f"A bar to the right favours it, and one to the left favours {reference}."
    )
    if len(shown) > MOST_ITEMS:
        shown = shown.iloc[[k * (len(shown) - 1) // (MOST_ITEMS - 1) for k in range(MOST_ITEMS)]]
        caption += f" {MOST_ITEMS} are shown, evenly spaced through the order; items.csv has all."
    words: dict[str, dict[str, str]] = {}
    if "candidates" in by_item:
        for name, item, text in by_item[["system", "item", "candidates"]].itertuples(index=False):
            words.setdefault(name, {})[item] = text
    reach = shown.abs().max() * 1.05 or 1
    for page, start in enumerate(range(0, len(shown), ITEMS_A_PAGE), 1):
        part = shown.iloc[start : start + ITEMS_A_PAGE]
        figure = figures.items_figure(part, reach, system, reference, words)
        yield Picture(
            "by_item", f"items-{number}-page-{page}", caption if page == 1 else "", figure
        )
