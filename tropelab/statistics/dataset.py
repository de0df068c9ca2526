"""Ratings to analyse, from a stored study or a file, with what is known about their origin."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import pandas as pd

from tropelab.errors import UserError, listing
from tropelab.statistics.analyses import included
from tropelab.tables.formats.source import Source
from tropelab.tables.ratings.reader import Layout, choose_reference, read_ratings
from tropelab.tables.ratings.scale import Scale, apparent_scale

MOST_CRITERIA = 50


@dataclass(frozen=True)
class StudyFacts:
    """What a report says about the stored study that its ratings come from."""

    slug: str
    launched_at: datetime
    reference: str  # As it was planned.
    wanted: int  # Usable participants.
    consented: int
    erased: int
    procedure: list[str]  # Sentences for the methods paragraph.
    systems: dict[str, dict]  # Each one's provenance.
    events: list[tuple[datetime, str]]
    planted: float | None  # The difference that a simulation was given.


@dataclass(frozen=True)
class Measure:
    """What a study says about one criterion's ratings."""

    outcome: str
    scale: Scale


@dataclass(frozen=True)
class Dataset:
    title: str
    ratings: pd.DataFrame  # Rows that have a rating, excluded participants' too.
    empty: int  # Rows that have none.
    reference: str
    why_reference: str
    simulated: bool
    given_scale: Scale | None
    study: StudyFacts | None = None
    outcome: str = "continuous"  # The name of the way to analyse these ratings.
    measures: dict[str, Measure] = field(default_factory=dict)  # By criterion.
    unanswered: dict[str, str] = field(default_factory=dict)  # Why a criterion is not here.
    path: Path | None = None  # Of the file, which no report may replace.
    file_hash: str = ""
    collecting: bool = False
    at_work: int = 0  # People who hold a place, and may yet finish.
    departures: list[str] = field(default_factory=list)  # From the plan that launch froze.
    notes: list[str] = field(default_factory=list)  # From reading the file.
    subject: str = ""  # Equal for two reports only if one is a later version of the other.

    @property
    def name(self) -> str:
        """For a report's folder."""
        if self.study:
            return self.study.slug
        return self.path.stem if self.path else "ratings"

    @property
    def scale(self) -> Scale:
        return self.given_scale or apparent_scale(self.ratings["rating"].unique())

    @property
    def systems(self) -> list[str]:
        """Also those whose every rating is empty."""
        return list(self.ratings["system"].cat.categories)

    def by_criterion(self) -> dict[str, "Dataset"]:
        names = self.ratings["criterion"]
        parts = {}
        for name in names.cat.categories:
            own = self.ratings[names == name] if len(names.cat.categories) > 1 else self.ratings
            parts[name] = replace(self, ratings=own)
            if measure := self.measures.get(name):
                parts[name] = replace(
                    parts[name], outcome=measure.outcome, given_scale=measure.scale
                )
        return parts

    def single(self) -> "Dataset":
        """For work that takes one criterion."""
        if len(names := self.ratings["criterion"].cat.categories) > 1:
            raise UserError(
                f"{self.title} has the criteria {listing(names)}; "
                f"choose one with --where or --column{' in its export' if self.study else ''}"
            )
        (only,) = self.by_criterion().values()
        return only

    def means(self) -> dict[str, dict[str, float]]:
        """By item and candidate: the mean rating of the participants who are not excluded."""
        if "candidate" not in self.ratings:
            raise UserError(f'{self.title} has no column "candidate", to say what was rated')
        kept = included(self.ratings).drop_duplicates("rating_id")
        means = kept.groupby(["item", "candidate"], observed=True)["rating"].mean().reset_index()
        by_item: dict[str, dict[str, float]] = {}
        for item, candidate, mean in means[means["candidate"] != ""].itertuples(index=False):
            by_item.setdefault(item, {})[candidate] = mean
        return by_item


def from_file(
    source: Source, reference: str | None = None, layout: Layout | None = None
) -> Dataset:
    layout = layout or Layout()
    columns, notes = read_ratings(source, layout)
    data = from_frame(source.name, pd.DataFrame(columns), reference, layout.scale)
    file_hash = hashlib.sha256(source.data).hexdigest()
    subject = subject_of(file_hash, source.encoding, layout, data.reference)
    return replace(data, path=source.path, file_hash=file_hash, notes=notes, subject=subject)


def subject_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def from_frame(
    title: str,
    table: pd.DataFrame,
    named: str | None,
    scale: Scale | None,
    study: StudyFacts | None = None,
) -> Dataset:
    """`table` has the columns of an export, and `named` is the reference that was asked for."""
    criteria = table["criterion"].unique()
    if len(criteria) > MOST_CRITERIA:
        raise UserError(f"{title} has {len(criteria):,} criteria, and the limit is {MOST_CRITERIA}")
    table["criterion"] = pd.Categorical(table["criterion"], criteria)  # In the file's order.
    table["rating"] = table["rating"].astype(float)
    texts = {"participant", "item", "system", "candidate", "exclusion_reason"} & set(table)
    table = table.astype(dict.fromkeys(texts, "category"))
    if study is None:
        table["rating_id"] = _rating_ids(table)
    ratings = table.dropna(subset="rating")
    if ratings.empty:
        raise UserError(f"{title}: every rating is empty")
    reference = choose_reference(list(ratings["system"].unique()), named)
    simulated = "simulated" in table and bool(table["simulated"].any())
    why = "it was named for this analysis"
    if study and reference == study.reference:
        why = "it was fixed at launch"
    elif not named:
        why = 'without a choice, that is the one called "baseline", or else the first by name'
    return Dataset(
        title, ratings, len(table) - len(ratings), reference, why, simulated, scale, study
    )


def _rating_ids(table: pd.DataFrame) -> "pd.Series | pd.Index":
    """Rows share an ID only if they are one rating of a candidate that several systems proposed."""
    if "rating_id" in table:
        # Joined files may use one ID for several people's ratings.
        groups = table.groupby(["participant", "item", "criterion", "rating_id"], sort=False)
        same = [column for column in ("rating", "candidate") if column in table]
        if (groups[same].nunique() <= 1).all(axis=None):  # Or the IDs number something else.
            return groups.ngroup() + 1
    return table.index + 1
