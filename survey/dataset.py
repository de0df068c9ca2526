"""A stored study's ratings, and all that a report says about the study, as plain data."""

from dataclasses import replace
from itertools import islice

import pandas as pd

from survey.design.printout import procedure
from survey.exports.answers import rating_rows
from survey.models import Study
from survey.pages.script import launched_script
from survey.responses.base import Criterion
from survey.taking.exclusions import stated_rules
from survey.taking.places import lapsed
from tropelab.errors import Message, UserError
from tropelab.statistics.dataset import Dataset, Measure, StudyFacts, from_frame, subject_of
from tropelab.tables.ratings.scale import Scale

ROWS_AT_ONCE = 100_000  # So that a million rows are never all Python objects at once.


def dataset_of(study: Study, reference: str | None = None) -> Dataset:
    study.refresh_from_db()
    design = study.design
    analysed = {criterion.name: criterion for criterion in design.asked if criterion.outcome}
    unanswered = {each.name: _why_not(each) for each in design.asked if not each.outcome}
    if not analysed:
        raise UserError(
            Message.listed(f"{study} cannot be analysed, as ", dict.fromkeys(unanswered.values()))
        )
    table, facts = _ratings(study), _facts(study)
    data = from_frame(study.title, table, reference or facts.reference, None, facts)
    departures = [f"{e.at:%Y-%m-%d}: {e.text}" for e in study.events.all() if e.departs]
    if data.reference != facts.reference:
        departures.append(
            f"The reference is {data.reference}, where the plan said {facts.reference}"
        )
    return replace(
        data,
        measures={name: _measure(criterion) for name, criterion in analysed.items()},
        unanswered=unanswered,
        collecting=study.is_collecting,
        at_work=study.held - lapsed(study).count(),
        departures=departures,
        subject=subject_of(study.slug, study.created_at.timestamp(), data.reference),
    )


def _why_not(criterion: Criterion) -> str:
    table = criterion.about.value
    return f"Tropelab has no model for {table}; they are in the study's export of {table}"


def _measure(criterion: Criterion) -> Measure:
    assert criterion.outcome
    lowest, *_, highest = criterion.possible(1)
    return Measure(criterion.outcome, Scale(int(lowest[0]), int(highest[0])))


def _ratings(study: Study) -> pd.DataFrame:
    rows = rating_rows(study, with_others=False)
    header, parts = list(next(rows)), []
    while part := list(islice(rows, ROWS_AT_ONCE)):
        parts.append(pd.DataFrame(part, columns=header))
    if not parts:
        raise UserError(
            Message(
                f"{study} has no ratings yet; to rehearse, run `tropelab simulate {study}`",
                "there were no ratings yet; a rehearsal shows a report without any",
            )
        )
    return pd.concat(parts, ignore_index=True)


def _facts(study: Study) -> StudyFacts:
    assert study.launched_at
    return StudyFacts(
        slug=study.slug,
        launched_at=study.launched_at,
        reference=study.design_data["reference"],
        wanted=study.participants,
        consented=study.arrivals,
        erased=study.arrivals - study.visits.filter(number__lte=study.arrivals).count(),
        procedure=_procedure(study),
        systems={system.name: system.provenance for system in study.systems.all()},
        events=[(event.at, event.text) for event in study.events.all()],
        planted=study.simulation["effect"] if study.simulation else None,
    )


def _procedure(study: Study) -> list[str]:
    script = launched_script(study.id)
    design = script.design
    origin = "" if study.is_simulated else f" through {design.recruiter.label}"
    return [
        f"We recruited {study.arrivals:,} participants{origin}.",
        *procedure(script, is_past=True),
        f"By rules fixed at launch, we left out those who {', or '.join(stated_rules(design))}.",
    ]
