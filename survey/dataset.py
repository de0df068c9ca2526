"""A stored study's ratings, and all that a report says about the study, as plain data."""

from dataclasses import replace
from itertools import islice

import pandas as pd

from survey.exports import rating_rows
from survey.models import Study
from survey.taking.exclusions import stated_rules
from survey.taking.places import lapsed
from survey.taking.script import launched_script
from tropelab.errors import Message, UserError
from tropelab.statistics.dataset import Dataset, StudyFacts, from_frame, subject_of
from tropelab.tables.ratings.scale import Scale

ROWS_AT_ONCE = 100_000  # So that a million rows are never all Python objects at once.


def dataset_of(study: Study, reference: str | None = None) -> Dataset:
    study.refresh_from_db()
    table, facts = _ratings(study), _facts(study)
    (criterion,) = launched_script(study.id).design.asked
    scale = Scale(criterion.values[0], criterion.values[-1])
    data = from_frame(study.title, table, reference or facts.reference, scale, facts)
    departures = [f"{e.at:%Y-%m-%d}: {e.text}" for e in study.events.all() if e.departs]
    if data.reference != facts.reference:
        departures.append(
            f"The reference is {data.reference}, where the plan said {facts.reference}"
        )
    return replace(
        data,
        outcome=criterion.outcome,
        collecting=study.is_collecting,
        at_work=study.held - lapsed(study).count(),
        departures=departures,
        subject=subject_of(study.slug, study.created_at.timestamp(), data.reference),
    )


def _ratings(study: Study) -> pd.DataFrame:
    rows = rating_rows(study)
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
    return pd.concat(parts, ignore_index=True).assign(criterion="")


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
        f"Each was given {design.items_per_participant} of {len(script.items):,} items, those "
        f"with the fewest raters so far, and saw up to {design.candidates_per_system} candidates "
        "from each system, unlabelled, with items and candidates in random order.",
        *(f"They answered “{each.text}” {each.manner}." for each in design.asked),
        f"By rules fixed at launch, we left out those who {', or '.join(stated_rules(design))}.",
    ]
