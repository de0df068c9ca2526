"""A stored study's answers, and all that a report says about the study, as plain data."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from survey.exports.answers import choice_rows, rating_rows, text_rows
from survey.exports.facts import facts_of
from survey.exports.further import FurtherColumns
from survey.models import Study
from survey.monitoring import departures
from survey.responses.base import About, Criterion
from survey.taking.places import lapsed
from tropelab.errors import Message, UserError
from tropelab.statistics.columns import take_columns
from tropelab.statistics.dataset import Dataset, Measure, from_frame, subject_of
from tropelab.statistics.options import COLUMN_KEYS, NAMES, Options
from tropelab.tables.ratings import choices
from tropelab.tables.ratings.scale import Scale
from tropelab.tables.write import Row

ROWS_AT_ONCE = 100_000  # So that a million rows are never all Python objects at once.
OF_ALL = ["participant", "item", "criterion", "passed_check", "exclusion_reason", "simulated"]


def dataset_of(study: Study, reference: str | None = None, **asked: Any) -> Dataset:
    """`asked` has the options that take the place of the planned ones."""
    study.refresh_from_db()
    design = study.design
    planned = design.analysis.options
    options = planned.but(**asked)
    table = _answers(study, further := FurtherColumns(study, options))
    options, failures = _possible(
        study,
        table,
        options,
        [
            key
            for key in COLUMN_KEYS
            if key not in asked or getattr(options, key) == getattr(planned, key)
        ],
    )
    facts = facts_of(study)
    measures = {each.name: measure_of(each) for each in design.compared}
    data = from_frame(study.title, table, reference or facts.reference, options, facts, measures)
    unplanned = [
        f"{name}: {options.told(name)}, where the plan said {planned.told(name)}"
        + failures.get(name, "")
        for name in NAMES
        if options.told(name).casefold() != planned.told(name).casefold()
    ]
    if data.reference and data.reference != facts.reference:
        unplanned.append(
            f"the reference is {data.reference}, where the plan said {facts.reference}"
        )
    answered = {*data.ratings["criterion"].cat.categories, *data.texts}
    return replace(
        data,
        unanswered={c.name: "it has no answers" for c in design.asked if c.name not in answered},
        notes=further.notes + data.notes,
        collecting=study.is_collecting,
        at_work=study.held - lapsed(study).count(),
        departures=departures.of_size(study),
        decisions=departures.of_participants(study),
        unplanned=unplanned,
        subject=subject_of(study.slug, study.created_at.timestamp(), data.reference, options),
    )


def _possible(
    study: Study, table: pd.DataFrame, options: Options, keys: list[str]
) -> tuple[Options, dict[str, str]]:
    """A planned column that the answers turn out not to allow must not cost the whole report."""
    failures = {}
    for key in (key for key in keys if getattr(options, key)):
        try:
            alone = Options().but(**{key: getattr(options, key)})
            take_columns(table, alone, f"the export of {study}", [])
        except UserError as error:
            options, failures[key] = options.but(**{key: ""}), f", which was impossible ({error})"
    return options, failures


def measure_of(criterion: Criterion) -> Measure:
    assert criterion.outcome
    if criterion.about is About.ALL:
        return Measure(criterion.outcome, Scale(choices.LOSS, choices.WIN))
    lowest, *_, highest = criterion.possible(1)
    return Measure(criterion.outcome, Scale(int(lowest[0]), int(highest[0])))


def _answers(study: Study, further: FurtherColumns) -> pd.DataFrame:
    design, tables = study.design, []
    if design.asking(About.EACH):
        ratings = _frame(rating_rows(study, with_others=further.is_wanted))
        tables.append(further.of_ratings(ratings))
    if design.asking(About.ALL):
        tables.append(_as_ratings(_frame(choice_rows(study)), further))
    if design.asking(About.ITEM):
        texts = _frame(text_rows(study))
        tables.append(texts[[*OF_ALL, "text", *(["context"] if "context" in texts else [])]])
    if all(table.empty for table in tables):
        raise UserError(
            Message(
                f"{study} has no ratings yet; to rehearse, run `tropelab simulate {study}`",
                "there were no ratings yet; a rehearsal shows a report without any",
            )
        )
    table = pd.concat([table for table in tables if not table.empty], ignore_index=True)
    order = {criterion.name: place for place, criterion in enumerate(design.asked)}
    return table.sort_values("criterion", key=lambda names: names.map(order), kind="stable")


def _as_ratings(table: pd.DataFrame, further: FurtherColumns) -> pd.DataFrame:
    def both(first: str, second: str) -> list:
        return choices.interleaved(table[first].tolist(), table[second].tolist())

    ratings = pd.Series(choices.EVEN, table.index).mask(
        table["choice"] == table["first"], choices.LOSS
    )
    ratings = ratings.mask(table["choice"] == table["second"], choices.WIN)
    columns = {name: both(name, name) for name in OF_ALL}
    columns |= {"system": both("first", "second")}
    columns |= {"candidate": both("first_candidate", "second_candidate")}
    columns |= choices.sides(columns["system"], ratings.tolist())
    return pd.DataFrame(columns | further.of_choices(table))


def _frame(rows: Iterator[Row]) -> pd.DataFrame:
    header, parts = list(next(rows)), []
    while part := list(islice(rows, ROWS_AT_ONCE)):
        parts.append(pd.DataFrame(part, columns=header))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=header)
