"""What a look found. A study stores these, so that nothing later can rewrite them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, NamedTuple

from tropelab.statistics.contrasts import Basis, Contrast, Equivalence, Interval, Numbers
from tropelab.statistics.estimates import Method
from tropelab.statistics.looks.schedule import Decision


class Key(NamedTuple):
    criterion: str
    system: str
    reference: str


class Verdict(StrEnum):
    OPEN = "open"
    CLEAR = "clear"
    CLEAR_BEFORE = "clear before"  # An earlier look decided it, with a smaller p.
    EQUIVALENT = "equivalent"
    FUTILE = "futile"


@dataclass(frozen=True)
class Test(Basis):
    """One comparison at one look. Its p and its interval allow for the looks so far."""

    criterion: str
    look: int
    z: float
    p_alone: float  # As if this were the only look.
    information: float  # The first look's is 1.
    share: float  # Of α, that is spent by now.
    numbers: Numbers
    size: Interval
    observed: float | None
    as_given: float | None
    standardised: float | None
    model_se: float
    equivalence: Equivalence | None
    formula: str
    method: Method
    systems: int
    notes: list[str]
    alpha: float = 0  # That Holm's method leaves for it.
    boundary: float = 0
    verdict: Verdict = Verdict.OPEN

    @property
    def key(self) -> Key:
        return Key(self.criterion, self.system, self.reference)

    def imposed_on(self, contrast: Contrast) -> Contrast:
        own = {name: getattr(self, name) for name in ("formula", "method", "systems", "notes")}
        model = replace(contrast.model, **own)
        return replace(contrast, **shared_fields(self), model=model)

    def summary(self) -> dict[str, Any]:
        told = ("system", "reference", "z", "boundary", "alpha", "share", "information")
        facts = {name: getattr(self, name) for name in told}
        outcome = {"difference": self.size.value, "verdict": str(self.verdict)}
        return {"criterion": self.criterion or None} | facts | outcome


def shared_fields(either: Test | Contrast) -> dict[str, Any]:
    names = {each.name for each in fields(Test)} & {each.name for each in fields(Contrast)}
    return {name: getattr(either, name) for name in names}


@dataclass(frozen=True)
class Look:
    people: list[str]
    question: str  # As `Dataset.question` puts it.
    planned: int  # Comparisons, of which some may have had no test.
    tests: list[Test]
    decision: Decision

    def as_json(self) -> dict[str, Any]:
        return {
            "participants": len(self.people),
            "boundary": max((test.boundary for test in self.tests), default=None),
            "decision": str(self.decision),
            "comparisons": [test.summary() for test in self.tests],
        }


def standing(earlier: Iterable[Look], latest: Sequence[Test]) -> dict[Key, Test]:
    """The test that speaks for each comparison. What was once clear stays so."""
    cleared = {t.key: t for look in earlier for t in look.tests if t.verdict is Verdict.CLEAR}
    found = {test.key: test for test in latest}
    for key, old in cleared.items():
        new = found.get(key)
        if not (new and new.numbers.p <= old.numbers.p and new.z * old.z > 0):
            found[key] = old
    return found


def verdicts(earlier: Iterable[Look], latest: Sequence[Test]) -> list[Verdict]:
    """One for each comparison that has a test now, or was clear before."""
    own = {test.key: test.verdict for test in latest}
    return [own.get(key, Verdict.CLEAR_BEFORE) for key in standing(earlier, latest)]


def stopped_at(looks: Sequence[Look]) -> int | None:
    return len(looks[-1].people) if looks and looks[-1].decision.is_early_stop else None
