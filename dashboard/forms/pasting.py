"""A list that was pasted with its numbers or bullets."""

import re
from collections.abc import Collection

# "1.5 degrees" and "24 carat smile" begin with a number, and not with a marker.
NUMBER = re.compile(r"\(?(\d{1,6})(?:[.)]\s+|\t\s*|[.)](?=[^\W\d]))(?=\S)")
BULLET = re.compile(r"(?:[•◦▪‣·\uf0b7]\s*|[-*–—]\s+)(?=\S)")
TO_KEEP = "If they belong to the items, upload the list as a file."


def without_markers(text: str, known: Collection[str]) -> tuple[str, list[str]]:
    """The list, and a note on its markers. Lines that are `known` items stay as they are."""
    lines = text.split("\n")
    new = {at: line.strip() for at, line in enumerate(lines) if line.strip()}
    new = {at: line for at, line in new.items() if line not in known}
    numbered, bulleted = _marked(new, NUMBER), _marked(new, BULLET)
    if _counts_lines([int(found[1]) for found in numbered.values()], len(known)):
        marked, kind = numbered, "numbers"
    elif bulleted:
        marked, kind = bulleted, "bullets"
    elif numbered:
        return text, [
            "The numbers that begin the items were kept, since they do not count 1, 2, 3."
        ]
    else:
        return text, []
    for at, found in marked.items():
        lines[at] = found.string[found.end() :]
    return "\n".join(lines), [f"The list’s {kind} were taken off. {TO_KEEP}"]


def _marked(lines: dict[int, str], marker: re.Pattern) -> dict[int, re.Match]:
    """None, unless every line has the marker. Only the first, which may be a heading, need not."""
    found = {at: match for at, line in lines.items() if (match := marker.match(line))}
    unmarked = [at for at in lines if at not in found]
    return found if unmarked in ([], list(lines)[:1]) else {}


def _counts_lines(numbers: list[int], earlier: int) -> bool:
    """From 1, or on from the `earlier` items. Markdown lets every number be 1."""
    if len(numbers) < 2:
        return earlier > 0 and numbers == [earlier + 1]
    is_consecutive = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return set(numbers) == {1} or (is_consecutive and numbers[0] <= earlier + 1)
