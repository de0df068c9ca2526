"""A study as participants meet it: its design and its items, held in memory."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from survey.design.spec import Design, Question
from survey.models import COMMENT, Candidate, Study

# Raw HTML is escaped, script links are refused, and no image can call on another host.
MARKDOWN = MarkdownIt("js-default").disable("image")


@dataclass(frozen=True)
class Stimulus:
    text: str
    candidates: dict[int, str]  # Each text once, by the ID of the first candidate that has it.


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
            texts = items.setdefault(item, Stimulus(shown, {})).candidates
            if text not in texts.values():  # The same text from two systems is rated once.
                texts[id] = text
        shown_items = {id: stimulus for id, stimulus in items.items() if id not in left_out}
        return cls(study.id, study.slug, study.design, shown_items)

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
