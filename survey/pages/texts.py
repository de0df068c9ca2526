"""How items and candidates, which are plain text, are fitted to a page."""

import re
from html import escape
from string import ascii_uppercase

from django.utils.safestring import SafeString

SHORT_TEXT = 60
LEAD_IN = 20  # Characters of an excerpt before the point where its text differs.
# A word that may be as wide as a phone, with the punctuation around it. Scripts other than Latin,
# Greek and Cyrillic are not hyphenated, and a hyphen would change an address or a piece of code.
LETTER = r"[A-Za-z\u00c0-\u024f\u0370-\u052f'’-]"
LONG_WORD = re.compile(rf"(?<!\S)([^\w\s]{{0,2}}{LETTER}{{13,}}[^\w\s]{{0,3}})(?!\S)")


def is_long(text: str) -> bool:
    return len(text) > SHORT_TEXT or "\n" in text


def breakable(text: str) -> SafeString:
    """As HTML in which a word is hyphenated only if it is wider than a whole line."""
    parts = [escape(part) for part in LONG_WORD.split(text)]
    parts[1::2] = [f'<span class="word">{word}</span>' for word in parts[1::2]]
    return SafeString("".join(parts))


def occurrences(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where the phrase stands as whole words, whatever its letter case, spacing and apostrophes."""
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split())
    pattern = r"\s+".join(words)
    # Only scripts that put spaces between words have edges to look for.
    edge = r"[0-9A-Za-z\u00c0-\u024f\u0300-\u0963\u0966-\u0dff]"
    return [m.span() for m in re.finditer(rf"(?<!{edge}){pattern}(?!{edge})", text, re.IGNORECASE)]


def marked(item: str, context: str) -> SafeString:
    """The context as HTML with the item marked in it, or nothing if the item is not in it."""
    parts, last = [], 0
    for start, end in occurrences(item, context):
        parts += [breakable(context[last:start]), "<mark>", escape(context[start:end]), "</mark>"]
        last = end
    return SafeString("".join([*parts, breakable(context[last:])]) if parts else "")


def letter(position: int) -> str:
    """A, B and so on from 1, and after Z as a spreadsheet names its columns."""
    before, last = divmod(position - 1, len(ascii_uppercase))
    return (letter(before) if before else "") + ascii_uppercase[last]


def excerpt(text: str, among: list[str]) -> str:
    """A short part of the text that tells it from the most similar of the others."""
    shared = max((_shared_start(text, other) for other in among if other != text), default=0)
    if len(text) > SHORT_TEXT and shared > SHORT_TEXT - LEAD_IN:
        start = text.find(" ", shared - LEAD_IN, shared) + 1 or shared - LEAD_IN
        text = f"…{text[start:]}"
    return text if len(text) <= SHORT_TEXT else f"{text[: SHORT_TEXT - 1].rstrip()}…"


def _shared_start(text: str, other: str) -> int:
    pairs = enumerate(zip(text, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(text), len(other)))
