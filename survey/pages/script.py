"""A study as participants meet it: its design and its items, held in memory."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from survey.design.extras import Question
from survey.design.spec import ANSWER, Design
from survey.models import COMMENT, Candidate, Study
from survey.pages.chances import chances
from tropelab.tables.text import fold

# Raw HTML is escaped, script links are refused, and no image can call on another host.
MARKDOWN = MarkdownIt("js-default").disable("image")


@dataclass(frozen=True, slots=True)
class Stimulus:
    """An item with all that a page may show of it."""

    text: str
    context: str = ""
    candidates: dict[int, str] = field(default_factory=dict)  # By ID.
    systems: dict[int, list[int]] = field(default_factory=dict)  # Each one's, the best first.
    group: str = ""
    condition: str = ""

    def of(self, systems: Iterable[int]) -> list[int]:
        return [candidate for system in systems for candidate in self.systems[system]]

    def distinct(self, candidates: Iterable[int]) -> list[int]:
        """The same text from two systems is shown once, as the first candidate that has it."""
        first: dict[str, int] = {}
        for candidate in candidates:
            first.setdefault(self.candidates[candidate], candidate)
        return list(first.values())


@dataclass(frozen=True)
class Script:
    study_id: int
    slug: str
    design: Design
    items: dict[int, Stimulus]

    @classmethod
    def of(cls, study: Study, left_out: Container[int] = ()) -> Script:
        design, most = study.design, study.design.shown_per_system
        rows = study.items.filter(dropped="").values_list(
            "id", "text", "context", "group", "condition"
        )
        items = {
            id: Stimulus(text, context, group=group, condition=condition)
            for id, text, context, group, condition in rows
            if id not in left_out
        }
        candidates = Candidate.objects.filter(item__study=study).order_by("system", "rank")
        for item, system, id, text in candidates.values_list("item", "system", "id", "text"):
            if item in items and len(own := items[item].systems.setdefault(system, [])) < most:
                own.append(id)
                items[item].candidates[id] = text
        if design.needs_candidates:
            items = {id: stimulus for id, stimulus in items.items() if stimulus.candidates}
        return cls(study.id, study.slug, design, items)

    @cached_property
    def groups(self) -> dict[int, str | int]:
        """Each item's group. An item that has none is a group by itself."""
        return {id: fold(stimulus.group) or id for id, stimulus in self.items.items()}

    @cached_property
    def strata(self) -> dict[int, int]:
        """Each item's condition as a number. Unless it is named, it is the place in the group."""
        numbers: dict[str | int, int] = {}
        seen, strata = Counter[str | int](), {}
        for id, stimulus in self.items.items():
            seen[self.groups[id]] += 1
            condition = fold(stimulus.condition) or (seen[self.groups[id]] if stimulus.group else 0)
            strata[id] = numbers.setdefault(condition, len(numbers))
        return strata

    @cached_property
    def quotas(self) -> dict[int, float]:
        """How many items of each stratum a person gets, on average."""
        needs = {id: self.design.pages_a_round(len(i.systems)) for id, i in self.items.items()}
        quotas: dict[int, float] = defaultdict(float)
        for id, chance in chances(self.groups, needs, self.design.items_per_participant).items():
            quotas[self.strata[id]] += chance
        return {stratum: round(quota, 6) for stratum, quota in quotas.items()}

    @cached_property
    def most_alike(self) -> int:
        """The most items that one group has in one stratum."""
        cells = Counter((group, self.strata[id]) for id, group in self.groups.items())
        return max(cells.values(), default=1)

    @property
    def is_counterbalanced(self) -> bool:
        """Whether groups or conditions limit which items a person may get."""
        return len(self.quotas) > 1 or self.most_alike > 1

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By their columns in the export, with the comment box last."""
        asked = {ANSWER + question.name: question for question in self.design.questions}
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
