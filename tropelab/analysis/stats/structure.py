"""Which random effects a table of ratings can support."""

from dataclasses import dataclass

import pandas as pd

from tropelab.errors import UserError

MOST_SYSTEMS_WITH_SLOPES = 4
FEW_LEVELS = 5
GROUPS = ("item", "participant")


class Unanswerable(UserError):
    """These ratings cannot say how the systems differ. The message says why."""


@dataclass(frozen=True)
class Term:
    group: str  # "item" or "participant"
    slopes: bool = False  # (1 + system | group)
    cells: bool = False  # (1 | group:system)

    @property
    def name(self) -> str:
        return f"{self.group}:system" if self.cells else self.group

    def __str__(self) -> str:
        return f"(1 + system | {self.group})" if self.slopes else f"(1 | {self.name})"


Structure = tuple[Term, ...]


def formula(structure: Structure) -> str:
    return " + ".join(["rating ~ system", *map(str, structure)])


def simplified(structure: Structure) -> Structure:
    """With one variance for all of a group's differences, in place of their covariance matrix."""
    plain = [Term(term.group, cells=term.cells) for term in structure]
    return (*plain, *(Term(term.group, cells=True) for term in structure if term.slopes))


def choose(ratings: pd.DataFrame) -> tuple[Structure, list[str]]:
    """The fullest structure that the design identifies, and why it is less than the usual one.

    Only the layout of the table decides, never the ratings' values.
    """
    systems = ratings["system"].nunique()
    if systems < 2:
        raise Unanswerable("there are ratings for only one system, so nothing can be compared")
    terms, notes = [], []
    for group in GROUPS:
        levels, cells = _distinct(ratings, group), _distinct(ratings, group, "system")
        if levels == 1:
            notes.append(f"There is only one {group}, so the result holds for that {group} alone.")
        elif cells == levels == systems:
            raise Unanswerable(
                f"each system has just one {group} of its own, so a difference between systems "
                f"cannot be told from a difference between {group}s"
            )
        elif levels == len(ratings):
            notes.append(f"Each {group} has one rating, so its effect is part of the residual.")
        elif cells == levels:
            terms.append(Term(group))
            notes.append(f"Each {group} meets only one system, so it has an intercept alone.")
        elif cells == len(ratings):
            terms.append(Term(group))
            notes.append(
                f"Each {group} has one rating for a system, so the way that systems differ "
                f"between {group}s is part of the residual."
            )
        elif systems <= MOST_SYSTEMS_WITH_SLOPES and levels * systems < len(ratings):
            terms.append(Term(group, slopes=True))
        else:
            terms += [Term(group), Term(group, cells=True)]
        if 1 < levels < FEW_LEVELS:
            notes.append(f"With only {levels} {group}s, how much they differ is barely known.")
    if (
        _distinct(ratings, *GROUPS)
        == _distinct(ratings, "item")
        == _distinct(ratings, "participant")
        > 1
    ):
        terms = [term for term in terms if term.group == "item"]
        notes.append("Each item has one participant of its own, so one effect stands for both.")
    return tuple(sorted(terms, key=lambda term: term.cells)), notes


def _distinct(ratings: pd.DataFrame, *columns: str) -> int:
    return ratings.groupby(list(columns), observed=True).ngroups
