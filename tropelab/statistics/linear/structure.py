"""Which random effects a pair's ratings can support."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tropelab.statistics.pairs import GROUPS, Pair, by_system, caution_about

# A term's effects. `first` is 1 for the reference's ratings, and `second` for the other system's.
INTERCEPT, SLOPES, APART = "1", "1 + system", "0 + first + second"
FIRST, SECOND = "0 + first", "0 + second"


@dataclass(frozen=True)
class Term:
    grouping: str  # A key of `Pair.codes`.
    effects: str = INTERCEPT

    def is_of(self, group: str) -> bool:
        return self.grouping in (group, by_system(group))

    @property
    def bar(self) -> str:
        return "||" if self.effects == APART else "|"

    def __str__(self) -> str:
        return f"({self.effects} {self.bar} {self.grouping})"


Structure = tuple[Term, ...]


def formula(structure: Structure, covariates: Sequence[str]) -> str:
    return " + ".join(["rating ~ system", *covariates, *map(str, structure)])


def simplified(structure: Structure) -> Structure:
    """With one variance for a group's differences, in place of their covariance matrix."""
    sloped = [term for term in structure if term.effects == SLOPES]
    plain = (Term(term.grouping) if term in sloped else term for term in structure)
    return (*plain, *(Term(by_system(term.grouping)) for term in sloped))


def choose(pair: Pair) -> tuple[Structure, list[str]]:
    """The fullest structure that the layout identifies, and why it is less than the usual one."""
    terms: list[Term] = []
    notes = []
    for group in GROUPS:
        own, note = _terms_of(pair, group)
        terms += own
        notes += [note, caution_about(group, pair.levels(group))]
    if pair.levels("page") == pair.levels("item") == pair.levels("participant") > 1:
        terms = [term for term in terms if term.is_of("item")]
        notes.append("Each item has one participant of its own, so one effect stands for both.")
    # If the residual alone stands for the differences, pooling it is safe only between equals.
    first, second = pair.ratings[~pair.is_second], pair.ratings[pair.is_second]
    if len(first) != len(second) and set(terms) <= set(map(Term, GROUPS)):
        terms.append(Term("row", FIRST if np.var(first) > np.var(second) else SECOND))
        notes.append(
            "The systems have unequal numbers of ratings, so each has a residual spread of its own."
        )
    terms.sort(key=lambda term: term.grouping not in GROUPS)
    return tuple(terms), [note for note in notes if note]


def _terms_of(pair: Pair, group: str) -> tuple[list[Term], str]:
    rows, levels, cells = map(pair.levels, ("row", group, by_system(group)))
    if levels == 1:
        return [], ""
    if levels == rows:
        return [], f"Each {group} has one rating, so its effect is part of the residual."
    if cells == levels and len(set(pair.levels_of_each(group))) > 1:
        return [Term(group, APART)], (
            f"Each {group} meets only one system, and their numbers are unequal, so each "
            f"system's {group}s have a spread of their own."
        )
    if cells == levels:
        return [Term(group)], f"Each {group} meets only one system, so it has an intercept alone."
    if cells == rows:
        return [Term(group)], (
            f"Each {group} has one rating for a system, so the way that systems differ "
            f"between {group}s is part of the residual."
        )
    if 2 * levels < rows:
        return [Term(group, SLOPES)], ""
    return [Term(group), Term(by_system(group))], ""
