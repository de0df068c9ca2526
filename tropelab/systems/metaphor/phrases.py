"""Reads a phrase's target and source from its form."""

import re
from dataclasses import dataclass

from tropelab.systems.base import Unreadable

DETERMINERS = re.compile(
    r"^(an?|the|my|your|his|her|its|our|their|this|that|these|those|\S+['’]s)\s+(?=\S)", re.I
)
COPULA = re.compile(r"\s(is|are|was|were|am)\s", re.I)
PUNCTUATION = " .!?…,;:\"“”‘’'"


@dataclass(frozen=True, slots=True)
class Metaphor:
    """In "Time is a thief" and "fiery temper", the targets are "Time" and "temper"."""

    text: str
    target: str
    source: str

    @classmethod
    def read(cls, text: str, target: str = "", source: str = "") -> Metaphor:
        """Takes from the form of `text` whichever of the two words is not given."""
        if not (target and source):
            found_target, found_source = _parts(bare(text))
            target, source = target or found_target, source or found_source
        return cls(text, target, source)


def bare(text: str) -> str:
    return " ".join(text.split()).strip(PUNCTUATION)


def sides(text: str) -> list[str] | None:
    """The subject, verb and complement of "X is a Y"."""
    parts = COPULA.split(bare(text), maxsplit=1)
    return parts if len(parts) == 3 else None


def _parts(phrase: str) -> tuple[str, str]:
    if found := sides(phrase):
        return DETERMINERS.sub("", found[0]), DETERMINERS.sub("", found[2])
    words = phrase.split()
    if len(words) > 2:
        words = DETERMINERS.sub("", phrase).split()
    if len(words) != 2:
        raise Unreadable(
            'it has neither the form "fiery temper" nor "Time is a thief"; '
            "give its target and source columns"
        )
    return words[1], words[0]
