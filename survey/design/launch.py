"""Checks a draft, freezes it and opens it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from django.utils import timezone

from survey.design.spec import MAX_SHOWN, Design
from survey.design.wording import STARTING_COMMENT, STARTING_CONSENT
from survey.models import Candidate, Failure, Item, Study, System
from survey.presets import metaphor
from survey.studies import BATCH, editing, is_outdated
from tropelab.errors import Message, UserError, counted, listing, quote
from tropelab.offensive import offensive_words
from tropelab.tables.ratings.reader import choose_reference


@dataclass
class Review:
    """What stands in the way of a launch, what deserves a look, and which items stay out."""

    obstacles: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: dict[Item, str] = field(default_factory=dict)
    shown: list[Item] = field(default_factory=list)


def review_study(study: Study) -> Review:
    design, review = study.design, Review()
    systems = list(study.systems.all())
    texts: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    candidates = Candidate.objects.filter(item__study=study)
    for item_id, system_id, text in candidates.values_list("item", "system", "text"):
        texts[item_id][system_id].append(text)
    failed = Failure.objects.filter(item__study=study).select_related("system")
    failures = {failure.item_id: f"{failure.system}: {failure.reason}" for failure in failed}

    for item in study.items.all():
        reason = item.dropped or failures.get(item.id)
        if not reason and not texts[item.id] and all(s.options is None for s in systems):
            reason = "it has no candidates"
        proposed = [text for group in texts[item.id].values() for text in group]
        if not reason and design.drop_shared and len(set(proposed)) < len(proposed):
            reason = "two systems proposed the same candidate"
        if reason:
            review.left_out[item] = reason
        else:
            review.shown.append(item)

    for system in systems:
        lacking = [item.text for item in review.shown if system.id not in texts[item.id]]
        if lacking and system.options is not None:
            review.obstacles.append(_due(f"{system} has not been run on {listing(lacking, 3)}"))
        elif lacking:
            review.warnings.append(f"{system} has no candidate for {listing(lacking, 3)}")
    for item in review.shown:
        distinct = {text for group in texts[item.id].values() for text in group}
        if len(distinct) > MAX_SHOWN:
            problem = f"{quote(item.text)} has more than {MAX_SHOWN} candidates"
            review.obstacles.append(Message(problem, key="candidates_per_system"))
        if words := offensive_words(" ".join(distinct)):
            review.warnings.append(
                f"a candidate for {quote(item.text)} may offend: {listing(sorted(words))}"
            )
    if len(review.shown) < design.items_per_participant:
        each = design.items_per_participant
        problem = f"only {counted(len(review.shown), 'item')} can be shown"
        review.obstacles.append(
            Message(
                f"items_per_participant is {each}, but {problem}; lower it, or add items",
                f"each participant is to rate {counted(each, 'item')}, but {problem}; "
                "ask for fewer, or add items",
                "items_per_participant",
            )
        )
    if len(systems) < 2:
        review.warnings.append("there is only one system, so nothing can be compared")
    if study.participants * design.items_per_participant < len(review.shown):
        problem = "there are too few participants for every item to be rated"
        review.warnings.append(Message(problem, key="participants"))
    review.warnings += metaphor.warnings(design, (item.text for item in review.shown))
    _review_origins(systems, review)
    _review_design(design, review)
    return review


def _due(problem: str) -> Message:
    return Message(f"{problem}; generate", f"{problem}; generate them on the Candidates tab")


def _review_origins(systems: list[System], review: Review) -> None:
    """Candidates outlast a change, and a run that fails, so some may be older than others."""
    versions: dict[str, set[str]] = defaultdict(set)
    for system in systems:
        if is_outdated(system):
            review.obstacles.append(
                _due(f"the candidates of {system} were made with earlier settings")
            )
        elif system.options and system.provenance:
            for option, digest in system.provenance["file_hashes"].items():
                versions[system.options[option]].add(digest)
    for name, found in versions.items():
        if len(found) > 1:
            review.obstacles.append(
                _due(f"the candidates come from different versions of {Path(name).name}")
            )


def _review_design(design: Design, review: Review) -> None:
    review.obstacles += metaphor.obstacles(design)
    if design.consent == STARTING_CONSENT.strip():
        problem = "the consent text is the starting one; use your ethics board's"
        review.warnings.append(Message(problem, key="consent"))
    if design.reward and not design.currency:
        review.warnings.append(Message.about("currency", "the reward's currency is not stated"))
    known = set(Study.objects.filter(slug__in=design.bar).values_list("slug", flat=True))
    if unknown := [slug for slug in design.bar if slug not in known]:
        review.obstacles.append(Message.about("bar", f"there is no study {listing(unknown)}"))
    english = {
        key: text
        for key, text in design.default_wording("en").model_copy(
            update={"comment": STARTING_COMMENT}
        )
        if text and getattr(design.wording, key) == text
    }
    if english and not design.language.lower().startswith("en"):
        review.warnings.append(
            Message(
                f"some [wording] is still in English: {listing(english, 40)}",
                f"some texts are still in English: {listing(english.values(), 4)}",
                f"wording.{next(iter(english))}",
            )
        )


def launch(study: Study) -> Review:
    with editing(study.id) as study:
        review = review_study(study)
        if review.obstacles:
            raise UserError(Message.listed(f"{study} cannot be launched: ", review.obstacles[:5]))
        for item, reason in review.left_out.items():
            item.dropped = reason
        Item.objects.bulk_update(review.left_out, ["dropped"], BATCH)
        names = [system.name for system in study.systems.all()]
        study.design_data["reference"] = choose_reference(names, study.design.reference)
        study.status, study.launched_at = Study.Status.OPEN, timezone.now()
        study.save()
    return review
