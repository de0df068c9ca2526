"""Ratings to analyse, from a stored study or a file, with what is known about their origin."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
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
    why_reference: str
    simulated: bool
    scale: Scale
    study: "Study | None" = None
    file_hash: str = ""
    collecting: bool = False
    departures: list[str] = field(default_factory=list)  # From the plan that launch froze.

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
    given = table["rating"].astype(float)
    if scale == Scale() and 0 < given.max() <= 10 and given.min() < given.max():
        scale = Scale(math.floor(given.min()), math.ceil(given.max()))  # Plainly not our sliders.
    data = _dataset(source.name, table, reference, scale)
    return replace(data, file_hash=hashlib.sha256(source.data).hexdigest())


def from_study(study: "Study", reference: str | None = None) -> Dataset:
    from tropelab.survey.exports import rating_rows

    study.refresh_from_db()
    rows = rating_rows(study)
    header = list(next(rows))
    parts = []  # One at a time, so that a million rows are never all Python objects at once.
    while part := list(islice(rows, 100_000)):
        parts.append(pd.DataFrame(part, columns=header))
    if not parts:
        raise UserError(f"{study} has no ratings yet; to rehearse, run `tropelab simulate {study}`")
    planned, table = study.design.reference, pd.concat(parts, ignore_index=True)
    data = _dataset(study.title, table, reference or planned, Scale(), study)
    departures = [f"{e.at:%Y-%m-%d}: {e.text}" for e in study.events.filter(departs=True)]
    if data.reference != planned:
        departures.append(f"The reference is {data.reference}, where the plan said {planned}")
    return replace(data, collecting=study.is_collecting, departures=departures)


def _dataset(
    title: str, table: pd.DataFrame, named: str | None, scale: Scale, study: "Study | None" = None
) -> Dataset:
    if "exclusion_reason" not in table:
        table["exclusion_reason"] = ""
    table["rating"] = table["rating"].astype(float)
    texts = {"participant", "item", "system", "candidate", "exclusion_reason"} & set(table)
    table = table.astype(dict.fromkeys(texts, "category"))
    if "rating_id" not in table:
        table["rating_id"] = table.index + 1
    elif study is None:  # Joined files may use one ID for several ratings.
        ratings_told_apart = table.groupby(["participant", "item", "rating_id"], sort=False)
        table["rating_id"] = ratings_told_apart.ngroup() + 1
    ratings = table.dropna(subset="rating")
    if ratings.empty:
        raise UserError(f"{title}: every rating is empty")
    reference = choose_reference(list(ratings["system"].unique()), named)
    simulated = "simulated" in table and bool(table["simulated"].any())
    why = "it was named for this analysis"
    if study and reference == study.design.reference:
        why = "it was fixed at launch"
    elif not named:
        why = 'without a choice, that is the one called "baseline", or else the first by name'
    return Dataset(
        title, ratings, len(table) - len(ratings), reference, why, simulated, scale, study
    )
