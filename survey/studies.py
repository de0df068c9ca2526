"""Finding, naming and locking studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from survey.design.studyfile import SIMULATED
from survey.models import RetiredSlug, Study
from tropelab.errors import Message, UserError, listing, quote

BATCH = 500


def find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        others = listing(Study.objects.values_list("slug", flat=True))
        hint = f"the studies are {others}" if others else "create one with `load_study FILE`"
        raise UserError(f"there is no study {quote(slug)}; {hint}") from None


def free_slug(text: str) -> str:
    stem = slugify(text)[:40].replace(SIMULATED, "").strip("-") or "study"
    return _first_outside(stem, Study.objects.all(), RetiredSlug.objects.all())


def unretired_slug(stem: str) -> str:
    """For a study that is looked up by a fixed name, and made anew if it has been deleted."""
    return _first_outside(stem, RetiredSlug.objects.filter(was_launched=True))


def _first_outside(stem: str, *tables: QuerySet) -> str:
    taken: set[str] = set()
    for rows in tables:
        taken.update(rows.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for n in count(1) if (slug := f"{stem}-{n}" if n > 1 else stem) not in taken)


def refuse_retired(slug: str) -> None:
    """A deleted draft never had a participants' link, so its slug may be asked for again."""
    if RetiredSlug.objects.filter(slug=slug, was_launched=True).exists():
        raise UserError(
            f"{quote(slug)} was launched and then deleted, and its participants' link must not "
            f"open another study; use a new slug, such as {quote(free_slug(slug))}"
        )


@contextmanager
def locked(study_id: int) -> Iterator[Study]:
    """The study as it is now, in a transaction that its other writers wait for."""
    with transaction.atomic():
        studies = Study.objects.select_for_update(no_key=True).defer("design_data")
        try:
            study = studies.get(id=study_id)
        except Study.DoesNotExist:
            raise UserError("the study has just been deleted") from None
        yield study


@contextmanager
def editing(study_id: int) -> Iterator[Study]:
    """Every change to a design passes through here, so none can follow or race a launch."""
    with locked(study_id) as study:
        if not study.is_draft:
            raise UserError(
                Message(
                    f"{study} has been launched, so its design is frozen; "
                    "use a new slug to change it",
                    "the study has been launched, so its design is frozen; to change it, make a "
                    "copy on the Settings tab",
                )
            )
        yield study


def default_cap(participants: int) -> int:
    return participants + max(participants, 10)
