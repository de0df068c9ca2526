"""Places, and which items go with them.

An item's coverage counts the visits that hold a place or have used one. Each arrival gets the
least covered items, and a released place hands its items back. Whatever the order of arrivals and
releases, coverage therefore differs by at most 1 once every place is used.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta
from random import Random

from django.db.models import F
from django.utils import timezone

from tropelab.survey.models import Item, Study, Visit
from tropelab.survey.script import Kind, launched_script
from tropelab.survey.studies import BATCH, locked

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None can be mistaken for another.
COUNTERS = ["arrivals", "held", "usable", "completions"]


class TurnedAway(Exception):
    """Carries the name of the wording that explains why."""


def arrive(study_id: int, identity: str, random: Random | None = None) -> Visit:
    """Gives a consenting person a place, or the visit that they already have."""
    script, random = launched_script(study_id), random or Random()
    with locked(study_id) as study:
        if visit := study.visits.filter(identity=identity).first():
            return visit
        now = timezone.now()
        release(study, list(study.visits.filter(place=Visit.Place.HELD, expires_at__lt=now)))
        if not (reason := refusal(study)):
            coverage = list(study.items.filter(dropped="").values_list("id", "coverage"))
            random.shuffle(coverage)
            coverage.sort(key=lambda pair: pair[1])
            items = [item for item, _ in coverage[: script.design.items_per_participant]]
            _cover(items, +1)
            study.arrivals += 1
            study.held += 1
            visit = study.visits.create(
                number=study.arrivals,
                token=secrets.token_urlsafe(18),
                identity=identity,
                code="".join(secrets.choice(CODE_LETTERS) for _ in range(8)),
                plan=script.plan(items, random),
                consent_hash=script.consent_hash,
                consented_at=now,
                seen_at=now,
                expires_at=now + timedelta(minutes=script.design.hold_minutes),
            )
        study.save(update_fields=COUNTERS)
    if visit is None:
        raise TurnedAway(reason)
    return visit


def refusal(study: Study, lapsed: int = 0) -> str:
    """Why a newcomer gets no place, if so. `lapsed` holds have run out but not been released."""
    if study.status != Study.Status.OPEN:
        return "closed"
    held = study.held - lapsed
    if held + study.usable >= study.participants:
        return "full"
    return "full" if held + study.completions >= study.max_completions else ""


def settle(study: Study, visit: Visit) -> None:
    """Books a finished visit. The caller holds the study's lock."""
    study.completions += 1
    if visit.place == Visit.Place.RELEASED:
        visit.surplus = True
    elif visit.exclusion:
        release(study, [visit])
    else:
        visit.place = Visit.Place.USED
        study.held -= 1
        study.usable += 1
    study.save(update_fields=COUNTERS)


def release(study: Study, visits: list[Visit]) -> None:
    """Offers these visits' places and items again. The caller holds the lock, and saves."""
    _cover((item for visit in visits for item in planned_items(visit)), -1)
    for visit in visits:
        study.held -= visit.place == Visit.Place.HELD
        study.usable -= visit.place == Visit.Place.USED
        visit.place = Visit.Place.RELEASED
    Visit.objects.bulk_update(visits, ["place"], BATCH)


def planned_items(visit: Visit) -> list[int]:
    return [subject for kind, subject, _ in visit.plan if kind == Kind.ITEM]


def _cover(items: Iterable[int], sign: int) -> None:
    by_count = defaultdict(list)
    for item, count in Counter(items).items():
        by_count[count].append(item)
    for count, ids in by_count.items():
        for start in range(0, len(ids), BATCH):
            batch = Item.objects.filter(id__in=ids[start : start + BATCH])
            batch.update(coverage=F("coverage") + sign * count)
