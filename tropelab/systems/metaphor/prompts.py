"""Fills the language models' prompts, with "is" and "are" agreeing."""

import re
from dataclasses import dataclass

from lemminflect import getAllLemmas

from tropelab.systems.metaphor.phrases import DETERMINERS, Metaphor, bare, sides

ALWAYS_PLURAL = {"people", "police", "cattle", "clothes", "scissors", "vermin"}
PRONOUNS = {"he", "she", "it", "we", "you", "they", "everyone", "everything", "some", "all"}
PRESENT = {"was": "is", "were": "are"}


@dataclass(frozen=True)
class Noun:
    phrase: str  # As it stands inside a sentence: "my lawyer", "a thief", "workers".
    verb: str

    @classmethod
    def of(cls, phrase: str, likely_plural: bool = False) -> Noun:
        return cls(phrase, "are" if _is_plural(phrase, likely_plural) else "is")


def fill(template: str, **parts: str) -> str:
    text = re.sub(r"\{(\w+)\}", lambda found: parts[found[1]], template).strip()
    return text[:1].upper() + text[1:]


def about(template: str, noun: Noun) -> str:
    return fill(template, noun=noun.phrase, **{"is": noun.verb})


def reading(template: str, metaphor: Metaphor) -> str:
    noun = topic(metaphor)
    return fill(template, metaphor=bare(metaphor.text), topic=noun.phrase, **{"is": noun.verb})


def topic(metaphor: Metaphor) -> Noun:
    if (found := sides(metaphor.text)) and _names(found[0], metaphor.target):
        return Noun(_uncapitalised(found[0]), PRESENT.get(found[1].lower(), found[1].lower()))
    return Noun.of(f"the {_uncapitalised(metaphor.target)}")


def vehicle(metaphor: Metaphor) -> Noun | None:
    """None if the source is an adjective before its noun."""
    if (found := sides(metaphor.text)) and _names(found[2], metaphor.source):
        return Noun.of(found[2], likely_plural=found[1].lower() in ("are", "were"))
    if f"{metaphor.source} {metaphor.target}".lower() in " ".join(metaphor.text.lower().split()):
        return None
    return Noun.of(f"the {metaphor.source}")


def _names(phrase: str, word: str) -> bool:
    return DETERMINERS.sub("", phrase).lower() == word.lower()


def _uncapitalised(phrase: str) -> str:
    """Undoes the capital that begins a sentence, but not a name's."""
    first = phrase.split()[0].lower()
    is_determiner = DETERMINERS.match(phrase) and not first.endswith(("'s", "’s"))
    common = is_determiner or first in PRONOUNS or (len(first) > 1 and getAllLemmas(first))
    return phrase[0].lower() + phrase[1:] if common and not phrase[:2].isupper() else phrase


def _is_plural(phrase: str, likely: bool) -> bool:
    words = phrase.lower().partition(" of ")[0].split()
    if words[0] in ("a", "an"):
        return False
    head = words[-1]
    lemmas = getAllLemmas(head, "NOUN").get("NOUN")
    if head in ALWAYS_PLURAL:
        return True
    if not lemmas:
        return head.endswith("s") and not head.endswith(("ss", "us", "is"))
    # "arms" and "news" are entries of their own, and plurals of others too.
    return head not in lemmas or (likely and len(lemmas) > 1)
