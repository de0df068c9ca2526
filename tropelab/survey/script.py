"""A study as participants meet it: its pages and their sliders, held in memory."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from random import Random
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from tropelab.survey.design import Design, Example, Question
from tropelab.survey.models import Candidate, Study

# Raw HTML is escaped, script links are refused, and no image can call on another host.
MARKDOWN = MarkdownIt("js-default").disable("image")
COMMENT = "comment"


class Kind(StrEnum):
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    CHECK = "check"
    ITEM = "item"
    QUESTIONS = "questions"


class Step(NamedTuple):
    """One page of a visit's plan, which is stored as a list of these."""

    kind: str
    subject: int = 0  # An item's ID, or an example's place in the design.
    sliders: tuple[int, ...] = ()  # Candidates' IDs, or places in the example.


@dataclass(frozen=True)
class Stimulus:
    text: str
    sliders: dict[int, str]


@dataclass(frozen=True)
class Script:
    study_id: int
    slug: str
    design: Design
    items: dict[int, Stimulus]

    @classmethod
    def of(cls, study: Study, left_out: Container[int] = ()) -> "Script":
        items: dict[int, Stimulus] = {}
        candidates = Candidate.objects.filter(item__study=study, item__dropped="").order_by("id")
        for item, shown, id, text in candidates.values_list("item", "item__text", "id", "text"):
            sliders = items.setdefault(item, Stimulus(shown, {})).sliders
            if text not in sliders.values():  # The same text from two systems is rated once.
                sliders[id] = text
        shown_items = {id: stimulus for id, stimulus in items.items() if id not in left_out}
        return cls(study.id, study.slug, study.design, shown_items)

    def example(self, step: Step) -> Example:
        return (self.design.checks if step.kind == Kind.CHECK else self.design.practice)[
            step.subject
        ]

    def stimulus(self, step: Step) -> Stimulus:
        if step.kind == Kind.ITEM:
            return self.items[step.subject]
        example = self.example(step)
        return Stimulus(example.item, dict(enumerate(example.candidates)))

    def plan(self, items: list[int], random: Random) -> list[Step]:
        """One person's pages, with the items and every page's sliders in random order."""

        def shuffled(kind: Kind, subject: int) -> Step:
            sliders = list(self.stimulus(Step(kind, subject)).sliders)
            return Step(kind, subject, tuple(random.sample(sliders, len(sliders))))

        first = [Step(Kind.INSTRUCTIONS)]
        first += [shuffled(Kind.PRACTICE, place) for place in range(len(self.design.practice))]
        mixed = [shuffled(Kind.ITEM, item) for item in items]
        for place, check in enumerate(self.design.checks):
            (mixed if check.among_items else first).append(shuffled(Kind.CHECK, place))
        random.shuffle(mixed)
        return [*first, *mixed, *([Step(Kind.QUESTIONS)] if self.questions else [])]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By their columns in the export, with the comment box last."""
        asked = {f"answer_{question.name}": question for question in self.design.questions}
        if label := self.design.wording.comment:
            asked[COMMENT] = Question(name=COMMENT, text=label, required=False)
        return asked

    @cached_property
    def consent_hash(self) -> str:
        return hashlib.sha256(self.design.consent.encode()).hexdigest()

    @cached_property
    def html(self) -> dict[str, SafeString]:
        wording = self.design.wording
        texts = {
            "consent": self.design.consent,
            "instructions": wording.instructions,
            "debriefing": wording.debriefing,
        }
        return {name: markdown(text) for name, text in texts.items()}


def markdown(text: str) -> SafeString:
    """Its links open in another tab, which leaves the page and its answers as they are."""
    html = MARKDOWN.render(text)
    return mark_safe(html.replace("<a href=", '<a target="_blank" rel="noreferrer" href='))


@lru_cache(maxsize=32)
def launched_script(study_id: int) -> Script:
    """A launched design never changes, so each process reads it once."""
    return Script.of(Study.objects.get(id=study_id))
