"""How far a study has come, and who must be paid."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from statistics import median

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from tropelab.survey.assignment import lapsed, planned_items
from tropelab.survey.exclusions import FLAG_SEPARATOR
from tropelab.survey.models import Study, Visit
from tropelab.tables.write import Row

TIMED = 100


@dataclass(frozen=True)
class Standing:
    arrivals: int
    working: int
    left_at: dict[int, int]  # Those whose time is up, by the page at which they stopped.
    usable: int
    surplus: int
    excluded: dict[str, int]
    flags: dict[str, int]
    erased: int
    raters: list[tuple[int, str]]  # That each item has or awaits, fewest first.
    places: int  # How many people a recruiter must be asked for, all told.
    capped: bool  # The cap on completions stands in the way of the wanted number.

    @property
    def left(self) -> int:
        return sum(self.left_at.values())


def standing(study: Study) -> Standing:
    # One pass over the visits, which fall into a few dozen groups however many they are.
    is_working = Q(place=Visit.Place.HELD, expires_at__gte=timezone.now())
    groups = study.visits.values_list("step", "exclusion", "flags", "surplus").annotate(
        Count("id"), Count("finished_at"), working=Count("id", filter=is_working)
    )
    totals, excluded, flagged = Counter[str](), Counter[str](), Counter[str]()
    left_at = Counter[int]()
    for step, exclusion, flags, is_surplus, count, finished, working in groups:
        totals.update(stored=count, working=working, surplus=count * is_surplus)
        left_at[step] += count - finished - working
        excluded[exclusion] += count * bool(exclusion)
        flagged.update(dict.fromkeys(flags.split(FLAG_SEPARATOR), count * bool(flags)))
    # A hold that has run out is released only at the next arrival.
    gone = Counter(item for visit in lapsed(study).only("plan") for item in planned_items(visit))
    items = study.items.filter(dropped="").values_list("id", "coverage", "text")
    raters = sorted(((count - gone[id], text) for id, count, text in items), key=itemgetter(0))
    # Everyone who finished was paid, and took one of the recruiter's places.
    needed = study.completions + study.participants - study.usable
    return Standing(
        study.arrivals,
        totals["working"],
        dict(sorted((+left_at).items())),
        study.usable,
        totals["surplus"],
        dict(sorted((+excluded).items())),
        dict(sorted((+flagged).items())),
        study.arrivals - totals["stored"],
        raters,
        min(needed, study.max_completions),
        needed > study.max_completions,
    )


def typical_minutes(study: Study) -> float | None:
    """The median from consent to the end, among the latest people to arrive who finished."""
    finished = study.visits.exclude(finished_at=None).order_by("-number")
    spans = finished.values_list("consented_at", "finished_at")[:TIMED]
    return (
        median((end - start).total_seconds() / 60 for start, end in spans if end) if spans else None
    )


def advice(study: Study, now: Standing) -> list[str]:
    recruiter, found = study.design.recruiter, []
    if recruiter.keeps_quota and now.places > study.participants:
        found.append(
            f"{recruiter.label} needs {now.places} places in all: add "
            f"{now.places - study.participants} to the first {study.participants}, to replace "
            "people who are paid but fill no place."
        )
    if now.capped:
        found.append(
            f"The cap of {study.max_completions} completions will stop the study before it has "
            f"{study.participants} usable participants. Enlarge it to go on."
        )
    return found


def payees(study: Study) -> "QuerySet[Visit, str]":
    """Everyone who finished, excluded or not, in an order that says nothing about their answers."""
    column = "identity" if study.design.recruiter.parameters else "code"
    return (
        study.visits.exclude(finished_at=None).order_by("identity").values_list(column, flat=True)
    )


def payment_rows(study: Study) -> Iterator[Row]:
    """The same people, with the other IDs from their links."""
    recruiter, finished = study.design.recruiter, study.visits.exclude(finished_at=None)
    if not (names := list(recruiter.parameters)):
        yield ["code"]
        yield from ([code] for code in payees(study))
        return
    yield names
    for identity, referral in finished.order_by("identity").values_list("identity", "referral"):
        yield [identity, *(referral.get(name, "") for name in names[1:])]
