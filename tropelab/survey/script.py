"""A study as participants meet it: its pages and their sliders, held in memory."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from random import Random
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from tropelab.survey.design import Check, Design
from tropelab.survey.models import Candidate, Study

# Raw HTML is escaped, script links are refused, and no image can call on another host.
MARKDOWN = MarkdownIt("js-default").disable("image")


class Kind(StrEnum):
    INSTRUCTIONS = "instructions"
    CHECK = "check"
    ITEM = "item"


class Step(NamedTuple):
    """One page of a visit's plan, which is stored as a list of these."""

    kind: str
    subject: int = 0  # An item's ID, or a check's place in the design.
    sliders: tuple[int, ...] = ()  # Candidates' IDs, or places in the check.


@dataclass(frozen=True)
class Stimulus:
    text: str
    sliders: dict[int, str]

    @classmethod
    def of_check(cls, check: Check) -> "Stimulus":
        return cls(check.item, dict(enumerate(check.candidates)))


@dataclass(frozen=True)
class Script:
    study_id: int
    slug: str
    design: Design
    items: dict[int, Stimulus]

    @classmethod
    def of(cls, study: Study) -> "Script":
        items: dict[int, Stimulus] = {}
        candidates = Candidate.objects.filter(item__study=study, item__dropped="").order_by("id")
        for item, shown, id, text in candidates.values_list("item", "item__text", "id", "text"):
            sliders = items.setdefault(item, Stimulus(shown, {})).sliders
            if text not in sliders.values():  # The same text from two systems is rated once.
                sliders[id] = text
        return cls(study.id, study.slug, study.design, items)

    def stimulus(self, step: Step) -> Stimulus:
        if step.kind == Kind.CHECK:
            return Stimulus.of_check(self.design.checks[step.subject])
        return self.items[step.subject]

    def plan(self, items: list[int], random: Random) -> list[Step]:
        """One person's pages, with the items and every page's sliders in random order."""

        def shuffled(kind: Kind, subject: int) -> Step:
            sliders = list(self.stimulus(Step(kind, subject)).sliders)
            return Step(kind, subject, tuple(random.sample(sliders, len(sliders))))

        return [
            Step(Kind.INSTRUCTIONS),
            *(shuffled(Kind.CHECK, place) for place in range(len(self.design.checks))),
            *(shuffled(Kind.ITEM, item) for item in random.sample(items, len(items))),
        ]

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
        return {name: mark_safe(MARKDOWN.render(text)) for name, text in texts.items()}


@lru_cache(maxsize=32)
def launched_script(study_id: int) -> Script:
    """A launched design never changes, so each process reads it once."""
    return Script.of(Study.objects.get(id=study_id))
