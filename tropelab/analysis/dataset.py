"""Ratings to analyse, from a stored study or a file, with what is known about their origin."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from tropelab.errors import UserError
from tropelab.tables.ratings import Scale, choose_reference, read_ratings
from tropelab.tables.source import Source

if TYPE_CHECKING:
    from tropelab.survey.models import Study


@dataclass(frozen=True)
class Dataset:
    title: str
    ratings: pd.DataFrame  # Rows that have a rating, excluded participants' too.
    empty: int  # Rows that have none.
    reference: str
    simulated: bool
    scale: Scale
    study: "Study | None" = None

    def means(self) -> dict[str, dict[str, float]]:
        """By item and candidate: the mean rating of the participants who are not excluded."""
        if "candidate" not in self.ratings:
            raise UserError(f'{self.title} has no column "candidate", to say what was rated')
        kept = self.ratings[self.ratings["exclusion_reason"] == ""].drop_duplicates("rating_id")
        means = kept.groupby(["item", "candidate"], observed=True)["rating"].mean().reset_index()
        by_item: dict[str, dict[str, float]] = {}
        for item, candidate, mean in means[means["candidate"] != ""].itertuples(index=False):
            by_item.setdefault(item, {})[candidate] = mean
        return by_item


def from_file(
    source: Source,
    reference: str | None = None,
    scale: Scale | None = None,
    headings: Mapping[str, str] | None = None,
) -> Dataset:
    scale = scale or Scale()
    table = pd.DataFrame(read_ratings(source, scale, headings or {}))
    return _dataset(source.name, table, reference, scale)


def from_study(study: "Study", reference: str | None = None) -> Dataset:
    from tropelab.survey.exports import rating_rows

    rows = rating_rows(study)
    header = next(rows)
    table = pd.DataFrame(list(rows), columns=list(header))
    if table.empty:
        raise UserError(f"{study} has no ratings yet; to rehearse, run `tropelab simulate {study}`")
    return _dataset(study.title, table, reference or study.design.reference, Scale(), study)


def _dataset(
    title: str, table: pd.DataFrame, named: str | None, scale: Scale, study: "Study | None" = None
) -> Dataset:
    if "exclusion_reason" not in table:
        table["exclusion_reason"] = ""
    if "rating_id" not in table:
        table["rating_id"] = table.index
    table["rating"] = table["rating"].astype(float)
    texts = {"participant", "item", "system", "candidate", "exclusion_reason"} & set(table)
    ratings = table.astype(dict.fromkeys(texts, "category")).dropna(subset="rating")
    if ratings.empty:
        raise UserError(f"{title}: every rating is empty")
    reference = choose_reference(list(ratings["system"].unique()), named)
    simulated = "simulated" in table and bool(table["simulated"].any())
    return Dataset(title, ratings, len(table) - len(ratings), reference, simulated, scale, study)
