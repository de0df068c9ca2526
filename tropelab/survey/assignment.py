"""Places, and which items go with them.

An item's coverage counts the visits that hold a place or have used one. Each arrival gets the
least covered items, and a released place hands its items back. Whatever the order of arrivals and
releases, coverage therefore differs by at most 1 once every place is used.

`arrive` takes the study's lock. Whoever calls `settle`, `release` or `readmit` must hold it.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta
from random import Random

from django.db.models import F, QuerySet
from django.utils import timezone

from tropelab.survey.models import Item, Study, Visit
from tropelab.survey.recruiters import Arrival
from tropelab.survey.script import Kind, Script, launched_script
from tropelab.survey.studies import BATCH, locked

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None can be mistaken for another.
COUNTERS = ["arrivals", "held", "usable", "completions"]


class TurnedAway(Exception):
    """Carries the name of the wording that explains why."""


def arrive(study_id: int, arrival: Arrival, random: Random | None = None) -> Visit:
    """Gives a consenting person a place, or the visit that they already have."""
    script = launched_script(study_id)
    with locked(study_id) as study:
        if visit := returning(study_id, arrival):
            return visit
        if study.held:
            release(study, list(lapsed(study)))
        if not (reason := refusal(study, arrival)):
            return _admit(study, script, arrival, random or Random())
    raise TurnedAway(reason)


def returning(study_id: int, arrival: Arrival) -> Visit | None:
    for visit in Visit.objects.filter(study=study_id, identity=arrival.identity):
        merged = visit.referral | arrival.referral  # Say, with a new assignment ID.
        if merged != visit.referral:
            Visit.objects.filter(id=visit.id, finished_at=None).update(referral=merged)
        return visit
    return None


def lapsed(study: Study) -> QuerySet[Visit]:
    return Visit.objects.filter(study=study, place=Visit.Place.HELD, expires_at__lt=timezone.now())


def refusal(study: Study, arrival: Arrival | None) -> str:
    """The name of the wording that tells a newcomer why they get no place, if they get none."""
    design = launched_script(study.id).design
    if study.status != Study.Status.OPEN:
        return "closed"
    if arrival and design.bar:
        earlier = Study.objects.filter(slug__in=design.bar)
        if Visit.objects.filter(study__in=earlier, identity=arrival.identity).exists():
            return "barred"
    if design.recruiter.keeps_quota:
        return ""
    left = min(study.participants - study.usable, study.max_completions - study.completions)
    return "" if left > study.held or left > study.held - lapsed(study).count() else "full"


def _admit(study: Study, script: Script, arrival: Arrival, random: Random) -> Visit:
    items = _least_covered(study, script, random)
    _cover(items, +1)
    study.arrivals += 1
    study.held += 1
    study.save(update_fields=COUNTERS)
    now = timezone.now()
    return Visit.objects.create(
        study=study,
        number=study.arrivals,
        token=secrets.token_urlsafe(18),
        identity=arrival.identity,
        referral=arrival.referral,
        code="".join(secrets.choice(CODE_LETTERS) for _ in range(8)),
        plan=script.plan(items, random),
        consent_hash=script.consent_hash,
        consented_at=now,
        seen_at=now,
        expires_at=now + timedelta(minutes=script.design.hold),
    )


def _least_covered(study: Study, script: Script, random: Random) -> list[int]:
    coverage = _coverage(study)
    # A recruiter that sends one more than we have places for knows that someone has left.
    # The likeliest are those idle longest, so their items count as free.
    if (extra := study.held + study.usable + 1 - study.participants) > 0:
        holders = study.visits.filter(place=Visit.Place.HELD).order_by("seen_at").only("plan")
        for visit in holders[:extra]:
            for item in planned_items(visit):
                coverage[item] -= 1
    # Ties are broken at random, which varies the combinations.
    shuffled = random.sample(sorted(coverage), len(coverage))
    return sorted(shuffled, key=coverage.__getitem__)[: script.design.items_per_participant]


def settle(study: Study, visit: Visit) -> None:
    """Books a finished visit. The caller saves the visit."""
    study.completions += 1
    if visit.exclusion or study.usable >= study.participants:
        release(study, [visit])
    if visit.place == Visit.Place.HELD:
        visit.place = Visit.Place.USED
        study.held -= 1
        study.usable += 1
    else:
        visit.surplus = not visit.exclusion
    study.save(update_fields=COUNTERS)


def release(study: Study, visits: list[Visit]) -> None:
    """Offers these visits' places and items again."""
    if not (visits := [visit for visit in visits if visit.place != Visit.Place.RELEASED]):
        return
    _cover((item for visit in visits for item in planned_items(visit)), -1)
    for visit in visits:
        study.held -= visit.place == Visit.Place.HELD
        study.usable -= visit.place == Visit.Place.USED
        visit.place = Visit.Place.RELEASED
    Visit.objects.bulk_update(visits, ["place"], BATCH)
    study.save(update_fields=COUNTERS)


def readmit(study: Study, visit: Visit) -> None:
    """A usable visit without a place takes a free one, if the rest can still be filled evenly."""
    release(study, list(lapsed(study)))
    items, places = planned_items(visit), study.participants - study.held - study.usable - 1
    counts = Counter(_coverage(study))
    counts.update(items)
    least, with_one_more = divmod(study.participants * len(items), len(counts))
    visit.surplus = not (
        places >= 0
        and all(least - places <= count <= least + 1 for count in counts.values())
        and sum(count > least for count in counts.values()) <= with_one_more
        and sum(count + places > least for count in counts.values()) >= with_one_more
    )
    if not visit.surplus:
        _cover(items, +1)
        visit.place = Visit.Place.USED
        study.usable += 1
        study.save(update_fields=COUNTERS)
    visit.save()


def _coverage(study: Study) -> dict[int, int]:
    items = Item.objects.filter(study=study, dropped="").order_by()
    return dict(items.values_list("id", "coverage"))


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
