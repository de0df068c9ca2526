"""How far a study has come, and who must be paid."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from tropelab.survey.models import Study, Visit
from tropelab.tables.write import Row


@dataclass(frozen=True)
class Standing:
    arrivals: int
    working: int
    left: int  # Stopped before the end, and their time is up.
    usable: int
    surplus: int
    excluded: dict[str, int]
    erased: int
    coverage: tuple[int, int]  # The fewest and the most raters that an item has or awaits.
    places: int  # How many people a recruiter must be asked for, all told.
    capped: bool  # The cap on completions stands in the way of the wanted number.


def standing(study: Study) -> Standing:
    is_working = Q(place=Visit.Place.HELD, expires_at__gte=timezone.now())
    counts = study.visits.aggregate(
        stored=Count("id"),
        working=Count("id", filter=is_working),
        left=Count("id", filter=Q(finished_at=None) & ~is_working),
        surplus=Count("id", filter=Q(surplus=True)),
    )
    reasons = study.visits.exclude(exclusion="").values_list("exclusion").annotate(Count("id"))
    coverage = study.items.filter(dropped="").aggregate(low=Min("coverage"), high=Max("coverage"))
    # Everyone who finished was paid, and took one of the recruiter's places.
    needed = study.completions + study.participants - study.usable
    return Standing(
        study.arrivals,
        counts["working"],
        counts["left"],
        study.usable,
        counts["surplus"],
        dict(reasons.order_by("exclusion")),
        study.arrivals - counts["stored"],
        (coverage["low"] or 0, coverage["high"] or 0),
        min(needed, study.max_completions),
        needed > study.max_completions,
    )


def advice(study: Study, now: Standing) -> list[str]:
    recruiter, found = study.design.recruiter, []
    if recruiter.keeps_quota and now.places > study.participants:
        found.append(
            f"{recruiter.label} needs {now.places} places in all: add "
            f"{now.places - study.participants} to the first {study.participants}, to replace "
            "people who are paid but not used."
        )
    if now.capped:
        found.append(
            f"The cap of {study.max_completions} completions will stop the study before it has "
            f"{study.participants} usable participants. Enlarge it to go on."
        )
    return found


def payment_rows(study: Study) -> Iterator[Row]:
    """Everyone who finished, excluded or not. No column and no order leads to their answers."""
    recruiter, finished = study.design.recruiter, study.visits.exclude(finished_at=None)
    if not (names := list(recruiter.parameters)):
        yield ["code"]
        yield from finished.order_by("code").values_list("code")
        return
    yield names
    for identity, referral in finished.order_by("identity").values_list("identity", "referral"):
        yield [identity, *(referral.get(name, "") for name in names[1:])]
