"""Finding, saving and copying studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify
from pydantic import ValidationError

from survey.design.spec import Design
from survey.design.studyfile import SIMULATED, Draft, check_slug
from survey.models import Candidate, Failure, Item, RetiredSlug, Study, System
from tropelab.errors import Message, UserError, explain, listing, quote
from tropelab.tables.items import ItemRow

BATCH = 500
BY_HAND = "dropped by the researcher"
# In a system's provenance: its earlier options and candidates_per_system, while it is outdated.
MADE_WITH = "made_with"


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


def _refuse_retired(slug: str) -> None:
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


@transaction.atomic
def save_draft(draft: Draft, must_be_new: bool = False) -> Study:
    """Creates or updates a draft. Generated candidates stay until others replace them."""
    file = draft.file
    fields = {
        "design_data": file.model_dump(mode="json", include=set(Design.model_fields)),
        "participants": file.participants,
        "max_completions": file.max_completions or default_cap(file.participants),
        "has_own_cap": file.max_completions is not None,
    }
    _refuse_retired(file.slug)
    found, is_new = Study.objects.get_or_create(slug=file.slug, defaults=fields)
    if must_be_new and not is_new:
        raise UserError(f"there is already a study {quote(file.slug)}; try again")
    with editing(found.id) as study:
        earlier_count = study.design.candidates_per_system
        Study.objects.filter(id=study.id).update(**fields)
        study.refresh_from_db()
        items = _save_items(study, draft.items, draft.respelled)
        _save_systems(study, draft, items, earlier_count)
    return study


def _save_items(study: Study, rows: list[ItemRow], respelled: dict[str, str]) -> dict[str, Item]:
    old = {ItemRow(item.text, item.target, item.source): item for item in study.items.all()}
    dropped = {respelled.get(item.text, item.text): item.dropped for item in old.values()}
    items, moved = {}, []
    for position, row in enumerate(rows):
        item = old.pop(row, None) or Item(
            study=study, position=position, dropped=dropped.get(row.text, ""), **vars(row)
        )
        if item.position != position:
            item.position = position
            moved.append(item)
        items[row.text] = item
    gone = [item.id for item in old.values()]
    for start in range(0, len(gone), BATCH):
        Item.objects.filter(id__in=gone[start : start + BATCH]).delete()
    Item.objects.bulk_update(moved, ["position"], BATCH)
    Item.objects.bulk_create([item for item in items.values() if not item.id], BATCH)
    return items


def _save_systems(study: Study, draft: Draft, items: dict[str, Item], earlier_count: int) -> None:
    for system in study.systems.all():
        if system.options is None or system.name not in draft.file.systems:
            system.delete()
    names = dict.fromkeys(row.system for row in draft.candidates)
    supplied = {name: study.systems.create(name=name) for name in names}
    Candidate.objects.bulk_create(
        (
            Candidate(
                item=items[row.item], system=supplied[row.system], rank=row.rank, text=row.text
            )
            for row in draft.candidates
            if row.text
        ),
        BATCH,
    )
    Failure.objects.bulk_create(
        (
            Failure(item=items[row.item], system=supplied[row.system], reason="its output is empty")
            for row in draft.candidates
            if not row.text
        ),
        BATCH,
    )
    for name, options in draft.file.systems.items():
        system, is_new = study.systems.get_or_create(name=name, defaults={"options": options})
        before, now = [system.options, earlier_count], [options, draft.file.candidates_per_system]
        if not is_new and before != now:
            provenance = dict(system.provenance)
            made_with = provenance.pop(MADE_WITH, before)
            if provenance and made_with != now:
                provenance[MADE_WITH] = made_with
            _succeed(system, options=options, provenance=provenance)


def _succeed(old: System, **fields: object) -> None:
    """A new row takes over the candidates, and any run under way is deleted with the old one."""
    System.objects.filter(id=old.id).update(name="")
    new = System.objects.create(study_id=old.study_id, name=old.name, **fields)
    old.candidates.update(system=new)
    old.failures.update(system=new)
    old.delete()


def is_outdated(system: System) -> bool:
    """Whether its candidates were made with other settings than the study now states."""
    return MADE_WITH in system.provenance


def drop_items(study: Study, dropped: set[int], restored: set[int]) -> int:
    """Gives how many of those items the study still has."""
    with editing(study.id):
        found = study.items.filter(id__in=dropped).update(dropped=BY_HAND)
        return found + study.items.filter(id__in=restored).update(dropped="")


def redraft(original: Study, slug: str, bar: bool = False) -> Study:
    """A copy for a researcher to use. With `bar`, it turns away the original's participants."""
    data = original.design_data
    barred = [*data["bar"], original.slug] if bar else data["bar"]
    try:
        check_slug(slug)
        design = Design.model_validate(data | {"bar": barred})
    except ValidationError as error:
        raise UserError(explain(error)) from None
    except ValueError as error:
        raise UserError(f"{quote(slug)} cannot be a slug: {error}") from None
    return copy_study(original, slug, design_data=design.model_dump(mode="json"))


def copy_study(original: Study, slug: str, **changes: object) -> Study:
    """A new draft with the same design, items and candidates, and no participants."""
    with locked(original.id) as original:
        if Study.objects.filter(slug=slug).exists():
            raise UserError(f"there is already a study {quote(slug)}")
        _refuse_retired(slug)
        kept = ("design_data", "participants", "max_completions", "has_own_cap")
        fields = {name: getattr(original, name) for name in kept} | changes
        study = Study.objects.create(slug=slug, **fields)
        items = _duplicate(list(original.items.all()), study_id=study.id, coverage=0)
        # What launch left out is decided again at the next one.
        study.items.exclude(dropped=BY_HAND).update(dropped="")
        systems = _duplicate(list(original.systems.all()), study_id=study.id)
        for model in (Candidate, Failure):
            rows: list = list(model.objects.filter(item__study=original).order_by("id"))
            for row in rows:
                row.item_id, row.system_id = items[row.item_id], systems[row.system_id]
            _duplicate(rows)
    return study


def _duplicate(rows: list, **changes: object) -> dict[int, int]:
    """Stores copies of the rows, and gives each old ID's new one."""
    old = [row.id for row in rows]
    for row in rows:
        vars(row).update(id=None, **changes)
    if rows:
        type(rows[0]).objects.bulk_create(rows, BATCH)
    return dict(zip(old, (row.id for row in rows), strict=True))
