"""The error that is shown to a user as it is, without a traceback."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Input or a setting is wrong. The message gives the place and the remedy."""


def quote(text: str) -> str:
    """A user's text for a message, cut short when it is long."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listing(texts: Iterable[str], most: int = 8) -> str:
    quoted = [quote(text) for text in texts]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def problems(error: "ValidationError") -> list[tuple[tuple, str]]:
    """What pydantic found, each with the keys that lead to it."""
    plain = {"extra_forbidden": "this key is unknown", "missing": "this key is required"}
    return [
        (found["loc"], plain.get(found["type"], found["msg"].removeprefix("Value error, ")))
        for found in error.errors()
    ]


def explain(error: "ValidationError") -> str:
    told = []
    for place, problem in problems(error):
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
        told.append(f"{key}: {problem}" if key else problem)
    return "; ".join(told)
