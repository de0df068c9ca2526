"""People's most frequent typed answers, as a system of candidates for another study."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from django.db import transaction

from survey.design.drafts import save_draft
from survey.design.packing import draft_of
from survey.design.revising import carried_over
from survey.design.studyfile import Draft, StudyFile, check_slug, inconsistency
from survey.design.wording import STARTING_CONSENT
from survey.exports.answers import answered_pages
from survey.models import Study
from survey.responses.base import About
from survey.studies import editing
from tropelab.errors import UserError, counted, listing, quote
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.items import ItemRow
from tropelab.tables.text import commonest, fold

SYSTEM = "people"
KEPT = ("title", "language", "participants")


@dataclass(frozen=True)
class Harvest:
    items: list[ItemRow]
    candidates: list[CandidateRow]  # Each carries how many people gave it.
    notes: list[str]


def harvest(
    study: Study, criterion: str = "", top: int = 2, system: str = SYSTEM, condition: str = ""
) -> Harvest:
    """From those who finished and are not excluded. Of equally frequent answers, the first wins."""
    if study.is_simulated:
        raise UserError(f"{study} is simulated, so its answers are not people's")
    if not system.strip():
        raise UserError("the system needs a name")
    name, items = _typed_criterion(study, criterion), _items(study, condition)
    typed: dict[str, list[str]] = defaultdict(list)
    for answered in answered_pages(study):
        item = items.get(answered.page.subject)
        for given in answered.answers.values():
            if item and given.asked == name and not answered.exclusion:
                typed[item.text].append(given.text)
    if not typed:
        raise UserError(f"{study} has no answers yet from people who finished and are not excluded")
    texts = [item.text for item in items.values()]
    rows, close, lone = [], 0, 0
    for text in texts:
        ranked = commonest(typed[text])
        for rank, (answer, count) in enumerate(ranked[:top], 1):
            carried = (("given_by", str(count)),)
            rows.append(CandidateRow(text, system.strip(), rank, answer, carried))
            lone += count == 1
        close += len(ranked) > top and ranked[top][1] == ranked[top - 1][1]
    notes = []
    if lacking := [text for text in texts if not typed[text]]:
        notes.append(f"These items have no answer: {listing(lacking)}.")
    if lone:
        notes.append(f"Only one person gave {lone:,} of the {counted(len(rows), 'answer')} taken.")
    if close:
        notes.append(
            f"For {counted(close, 'item')}, a later answer was as frequent, but not taken."
        )
    return Harvest(list(items.values()), rows, notes)


def conditions_of(study: Study) -> list[str]:
    return sorted(set(study.items.filter(dropped="").values_list("condition", flat=True)) - {""})


def _items(study: Study, condition: str) -> dict[int, ItemRow]:
    """A text has the same candidates in every context, so only one of its contexts can be taken."""
    shown = study.items.filter(dropped="")
    items = {i.id: i.row for i in shown if not condition or fold(i.condition) == fold(condition)}
    choose = f"choose one of the conditions {listing(conditions_of(study))}"
    if not conditions_of(study):
        choose = "the study has no conditions to choose from, so export the texts instead"
    if not items:
        raise UserError(f"no item has the condition {quote(condition)}; {choose}")
    texts = Counter(item.text for item in items.values())
    if repeated := [text for text, count in texts.items() if count > 1]:
        raise UserError(
            f"the answers for {listing(repeated, 3)} come from several contexts, and would be "
            f"mixed; {choose}"
        )
    return items


def _typed_criterion(study: Study, wanted: str) -> str:
    names = [criterion.name for criterion in study.design.asking(About.ITEM)]
    found = [name for name in names if not wanted or fold(name) == fold(wanted)]
    if not names:
        raise UserError(f"{study} asks for no typed answers")
    if len(found) != 1:
        raise UserError(f"name one of the criteria with typed answers: {listing(names)}")
    return found[0]


@transaction.atomic
def plant(
    study: Study, slug: str, found: Harvest, must_be_new: bool = False
) -> tuple[Study, list[str]]:
    """Adds the system to the draft of that slug, or to a new one with the study's items."""
    if must_be_new or not (other := Study.objects.filter(slug=slug).first()):
        return _saved(_next_draft(study, slug, found), found, must_be_new=True)
    with editing(other.id) as other:
        return _saved(draft_of(other), found)


def _next_draft(study: Study, slug: str, found: Harvest) -> Draft:
    try:
        check_slug(slug)
    except ValueError as error:
        raise UserError(f"{quote(slug)} cannot be a slug: {error}") from None
    keys = draft_of(study).file.model_dump(mode="json", include=set(KEPT))
    groups = len({fold(item.group) or item for item in found.items})
    keys |= {
        "slug": slug,
        "items": "-",
        "consent": STARTING_CONSENT,  # The study's own describes another task.
        "candidates_per_system": max(row.rank for row in found.candidates),
        "items_per_participant": min(study.design.items_per_participant, groups),
    }
    return Draft(StudyFile.model_validate(keys), found.items, [])


def _saved(draft: Draft, found: Harvest, must_be_new: bool = False) -> tuple[Study, list[str]]:
    texts, most = (
        {fold(item.text): item.text for item in draft.items},
        draft.file.candidates_per_system,
    )
    rows = [
        row._replace(item=texts[fold(row.item)])
        for row in found.candidates
        if fold(row.item) in texts
    ]
    if not rows:
        raise UserError(f"{draft.file.slug} has none of these items")
    added = [row for row in rows if row.rank <= most]
    kept, notes = carried_over(draft.candidates, {}, draft.items, added, most)
    if others := len(found.candidates) - len(added):
        notes.append(
            f"Left out {counted(others, 'answer')} for items that the draft lacks, "
            f"or beyond its {most} for a system."
        )
    asked = {fold(item.text): fold(item.context) for item in found.items}
    if moved := [
        item.text
        for item in draft.items
        if item.context and asked.get(fold(item.text)) not in (None, fold(item.context))
    ]:
        notes.append(
            f"The answers for {listing(dict.fromkeys(moved), 3)} will be shown in a context that "
            "they were not given for."
        )
    draft = replace(draft, candidates=kept + added)
    if problem := inconsistency(draft):
        raise UserError(problem)
    return save_draft(draft, must_be_new), notes
