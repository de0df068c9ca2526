"""Who must be paid: everyone who finished, whether flagged, excluded or neither."""

from collections.abc import Iterator

from django.db.models import QuerySet

from survey.exports.participants import flags_text
from survey.models import Study, Visit
from tropelab.tables.write import Row


def payees(study: Study) -> QuerySet[Visit, tuple[str, list[str]]]:
    """Each person's ID at the recruiter, or else their completion code, and their flags."""
    column = "identity" if study.design.recruiter.parameters else "code"
    return _finishers(study).values_list(column, "flags")


def payment_rows(study: Study) -> Iterator[Row]:
    """The same as a table, with the other IDs from their links."""
    if not (names := list(study.design.recruiter.parameters)):
        yield "code", "flags"
        yield from ((code, flags_text(flags)) for code, flags in payees(study))
        return
    yield *names, "flags"
    for identity, referral, flags in _finishers(study).values_list("identity", "referral", "flags"):
        yield identity, *(referral.get(name, "") for name in names[1:]), flags_text(flags)


def _finishers(study: Study) -> QuerySet[Visit]:
    """In an order that says nothing about their answers."""
    return study.visits.exclude(finished_at=None).order_by("identity")
