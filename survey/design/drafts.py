"""Saving and copying drafts."""

import hashlib
from collections import Counter, defaultdict, deque
from itertools import batched
from operator import attrgetter

from django.db import transaction
from pydantic import ValidationError

from survey.design.scorers import scorers_of
from survey.design.spec import Design
from survey.design.studyfile import Draft, check_slug
from survey.models import Candidate, Failure, Item, Study, System
from survey.studies import BATCH, default_cap, editing, locked, refuse_retired
from survey.taking.coverage import LOTS
from tropelab.errors import UserError, counted, explain, listing, quote
from tropelab.systems.options import parse_options, system_named
from tropelab.tables.items import ItemRow
from tropelab.tables.text import heading_key

BY_HAND = "dropped by the researcher"
# In a system's provenance: its earlier options and candidates_per_system, while it is outdated.
MADE_WITH = "made_with"


@transaction.atomic
def save_draft(draft: Draft, must_be_new: bool = False) -> Study:
    """Creates or updates a draft. Generated candidates stay until others replace them.

    Those of a removed item or system, and those that an edited cell makes wrong, go at once. They
    are counted in the draft's `notes`.
    """
    file = draft.file
    fields = {
        "design_data": file.model_dump(mode="json", include=set(Design.model_fields)),
        "participants": file.participants,
        "max_completions": file.max_completions or default_cap(file.participants),
        "has_own_cap": file.max_completions is not None,
    }
    refuse_retired(file.slug)
    found, is_new = Study.objects.get_or_create(slug=file.slug, defaults=fields)
    if must_be_new and not is_new:
        raise UserError(f"there is already a study {quote(file.slug)}; try again")
    with editing(found.id) as study:
        earlier_count = study.design.candidates_per_system
        Study.objects.filter(id=study.id).update(**fields)
        study.refresh_from_db()
        _check_prompts(draft)
        generated = Candidate.objects.filter(item__study=study, system__options__isnull=False)
        before = generated.count()
        items, edited = _save_items(study, draft)
        removed = _forget_answers(study, edited)
        _save_systems(study, draft, items, earlier_count)
        if others := before - removed.total() - generated.count():
            draft.notes.append(
                f"Removed {counted(others, 'generated candidate')}, whose item or system was "
                "changed or is no longer listed."
            )
    draft.notes.extend(
        f"Removed {counted(count, 'candidate')} of {name}, whose prompt reads a cell that was "
        "edited. The next generation makes new ones."
        for name, count in removed.items()
        if count and name in file.systems
    )
    return study


def _check_prompts(draft: Draft) -> None:
    """A column that no item has would leave a system without candidates."""
    read = {name: parse_options(options).columns() for name, options in draft.file.systems.items()}
    if not any(read.values()) or not draft.items:
        return
    has = {key for row in draft.items for key, cell in row.cells().items() if cell}
    for name, columns in read.items():
        if lacking := columns - set(map(heading_key, has)):
            raise UserError(
                f"the prompt of {name} reads {listing(sorted(lacking))}, which no item has; the "
                f"items have {listing(sorted(has), 20)}"
            )


def _save_items(study: Study, draft: Draft) -> tuple[dict[str, list[Item]], dict[int, set[str]]]:
    """Gives the items by their text, which candidates are for, and the edited columns by item.

    An item stays, with its candidates, if what every model reads of it does.
    """
    old = list(study.items.all())
    dropped = {(draft.respelled.get(i.text, i.text), i.context): i.dropped for i in old}
    kept = _matched(old, draft.items)
    items, new, changed, edited = defaultdict(list), [], [], {}
    for position, row in enumerate(draft.items):
        fields = vars(row) | {"carried": dict(row.carried), "position": position}
        fields["lottery"] = _lot(row)
        if item := kept.get(position):
            if (item.row, item.position) != (row, position):
                differing = item.row.filled().items() ^ row.filled().items()
                edited[item.id] = {key for key, _ in differing}
                vars(item).update(fields)
                changed.append(item)
        else:
            why = dropped.get((row.text, row.context), "")
            new.append(item := Item(study=study, dropped=why, **fields))
        items[row.text].append(item)
    for ids in batched((item.id for item in set(old) - set(kept.values())), BATCH):
        Item.objects.filter(id__in=ids).delete()
    editable = ["position", "context", "group", "condition", "carried", "lottery"]
    Item.objects.bulk_update(changed, editable, BATCH)
    Item.objects.bulk_create(new, BATCH)
    return items, edited


def _matched(old: list[Item], rows: list[ItemRow]) -> dict[int, Item]:
    """By position: the item in the same context or else, if that was edited, in another."""
    identity = attrgetter("text", "target", "source")
    listed = {(row.text, row.context) for row in rows}
    same = {}
    spare: dict[tuple, deque[Item]] = defaultdict(deque)
    for item in old:
        if (item.text, item.context) in listed:
            same[identity(item), item.context] = item
        else:
            spare[identity(item)].append(item)
    matched = {}
    for position, row in enumerate(rows):
        if found := same.get((identity(row), row.context)):
            matched[position] = found
        elif others := spare[identity(row)]:
            matched[position] = others.popleft()
    return matched


def _forget_answers(study: Study, edited: dict[int, set[str]]) -> Counter[str]:
    """Those whose prompt read an edited cell, stored or under way. Counts the stored by system."""
    removed = Counter[str]()
    for system in study.systems.filter(options__isnull=False):
        made_with, *_ = system.provenance.get(MADE_WITH, [system.options])
        read = parse_options(made_with).columns() | parse_options(system.options or {}).columns()
        if stale := [id for id, columns in edited.items() if columns & read]:
            for ids in batched(stale, BATCH):
                _, by_model = system.candidates.filter(item__in=ids).delete()
                removed[system.name] += by_model.get(Candidate._meta.label, 0)
                system.failures.filter(item__in=ids).delete()
            _succeed(system, options=system.options, provenance=system.provenance)
    return removed


def _lot(row: ItemRow) -> int:
    """A first lottery number that does not depend on the item's place in its table."""
    digest = hashlib.sha256(repr((row.text, row.context)).encode()).digest()
    return int.from_bytes(digest) % (LOTS - 1) + 1


def _save_systems(
    study: Study, draft: Draft, items: dict[str, list[Item]], earlier_count: int
) -> None:
    for system in study.systems.all():
        if system.options is None or system.name not in draft.file.systems:
            system.delete()
    names = dict.fromkeys(row.system for row in draft.candidates)
    supplied = {name: study.systems.create(name=name) for name in names}
    Candidate.objects.bulk_create(
        (
            Candidate(
                item=item,
                system=supplied[row.system],
                rank=row.rank,
                text=row.text,
                carried=dict(row.carried) or None,
            )
            for row in draft.candidates
            if row.text
            for item in items[row.item]
        ),
        BATCH,
    )
    Failure.objects.bulk_create(
        (
            Failure(item=item, system=supplied[row.system], reason="its output is empty")
            for row in draft.candidates
            if not row.text
            for item in items[row.item]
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


def is_superseded(system: System) -> bool:
    """Whether its model has since been changed to give other answers."""
    if not (system.options and system.provenance):
        return False
    return system.provenance["version"] != system_named(system.options["model"]).version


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
        refuse_retired(slug)
        kept = ("design_data", "participants", "max_completions", "has_own_cap")
        fields = {name: getattr(original, name) for name in kept} | changes
        study = Study.objects.create(slug=slug, **fields)
        items = list(original.items.all())
        for item in items:
            item.lottery = _lot(item.row)
        item_ids = _duplicate(items, study_id=study.id, coverage=0, turn=0, tally={})
        # What launch left out is decided again at the next one.
        study.items.exclude(dropped=BY_HAND).update(dropped="")
        systems = _duplicate(list(original.systems.all()), study_id=study.id)
        for model in (Candidate, Failure):
            rows: list = list(model.objects.filter(item__study=original).order_by("id"))
            for row in rows:
                row.item_id, row.system_id = item_ids[row.item_id], systems[row.system_id]
            _duplicate(rows)
        if not study.is_simulated:
            for scorer in scorers_of(original):
                scores = list(scorer.scores.all())
                _duplicate([scorer], study_id=study.id)
                _duplicate(scores, scorer_id=scorer.id)
    return study


def _duplicate(rows: list, **changes: object) -> dict[int, int]:
    """Stores copies of the rows, and gives each old ID's new one."""
    old = [row.id for row in rows]
    for row in rows:
        vars(row).update(id=None, **changes)
    if rows:
        type(rows[0]).objects.bulk_create(rows, BATCH)
    return dict(zip(old, (row.id for row in rows), strict=True))
