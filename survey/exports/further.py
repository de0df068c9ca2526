"""The columns of a study's exports that an analysis names as a covariate, factor or metric."""

from typing import TYPE_CHECKING

from survey.design.spec import ANSWER
from survey.exports.materials import Materials
from survey.exports.participants import participant_rows
from survey.models import Study
from tropelab.errors import UserError, listing, quote
from tropelab.statistics.options import Options
from tropelab.tables.ratings.choices import SIDES, interleaved
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.ratings.shapes import FURTHER
from tropelab.tables.text import heading_key

if TYPE_CHECKING:
    import pandas as pd

OF_PAGES = ("trial", "position", "seconds", "rank")


def available(study: Study) -> list[str]:
    carried = Materials(study).header(list(RATING_COLUMNS))[len(RATING_COLUMNS) :]
    return [*carried, *(ANSWER + question.name for question in study.design.questions), *OF_PAGES]


def headings_of(study: Study, options: Options) -> dict[str, str]:
    """The export's heading for each column that the options name."""
    known = {heading_key(name): name for name in available(study)} if options.columns else {}
    for name in options.columns:
        if heading_key(name) not in known:
            has = listing(known.values(), 20)
            raise UserError(f"the study has no column {quote(name)} to analyse; it has {has}")
    return {name: known[heading_key(name)] for name in options.columns}


class FurtherColumns:
    def __init__(self, study: Study, options: Options) -> None:
        self.headings = headings_of(study, options)
        self.is_wanted = bool(self.headings)
        self.of_people: dict[str, dict] = {}
        if any(heading.startswith(ANSWER) for heading in self.headings.values()):
            header, *rows = participant_rows(study)
            self.of_people = {
                str(h): {row[0]: row[n] for row in rows} for n, h in enumerate(header)
            }

    def of_ratings(self, table: "pd.DataFrame") -> "pd.DataFrame":
        cells = {FURTHER + name: self._cells(table, own) for name, own in self.headings.items()}
        return table[list(RATING_COLUMNS)].assign(row=table.index + 2, **cells)

    def of_choices(self, table: "pd.DataFrame") -> dict[str, list]:
        rows = (table.index + 2).tolist()
        columns = {"row": interleaved(rows, rows)}
        for name, heading in self.headings.items():
            if heading == "rank":
                raise UserError(
                    "choices are between the systems' best candidates, so all have rank 1"
                )
            # A candidate's heading that the ratings have already has a prefix only there.
            sides = [f"{side}_{heading.removeprefix('candidate_')}" for side in SIDES]
            if not all(each in table for each in sides):
                sides = [heading, heading]
            columns[FURTHER + name] = interleaved(*(self._cells(table, each) for each in sides))
        return columns

    def _cells(self, table: "pd.DataFrame", heading: str) -> list[str]:
        cells = (
            table[heading]
            if heading in table
            else table["participant"].map(self.of_people[heading])
        )
        return cells.astype("string").fillna("").tolist()
