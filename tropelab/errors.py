"""The error that is shown to a user as it is, and messages worded for the terminal and a page."""

from collections.abc import Iterable
from typing import Self

lazy from pydantic import ValidationError
lazy from pydantic_core import ErrorDetails

BETWEEN_WORDINGS = "\x1e"  # ASCII's record separator.

# Pydantic's findings, by type. Those not named here keep its own sentence.
IN_A_FILE = {"extra_forbidden": "this key is unknown", "missing": "this key is required"}
ON_A_PAGE = {
    "missing": "this field is required",
    "string_too_short": "this field is required",
    "string_too_long": "write at most {max_length:,} characters",
    "too_short": "give at least {min_length:,}",
    "too_long": "give at most {max_length:,}",
    "greater_than": "write a number above {gt:,.10g}",
    "greater_than_equal": "write a number greater than or equal to {ge:,.10g}",
    "less_than_equal": "write a number less than or equal to {le:,.10g}",
}


class UserError(Exception):
    """Input or a setting is wrong. The message gives the place and the remedy."""


class Message(str):
    """A text as the terminal prints it, which also carries a page's wording of it.

    The terminal's may name commands, options and keys. A page's may name tabs and buttons. `key`
    is the study file's key that it concerns, from which a page finds the field.
    """

    on_page: str
    key: str

    def __new__(cls, text: str, on_page: str = "", key: str = "") -> Self:
        message = super().__new__(cls, text)
        message.on_page, message.key = on_page or text, key
        return message

    @classmethod
    def about(cls, key: str, problem: str) -> Self:
        """The terminal names the key first, and a page points to its field."""
        return cls(f"{key}: {problem}", problem, key)

    @classmethod
    def of(cls, problem: object) -> Message:
        """The message of an error, or a plain text that reads the same in both places."""
        if isinstance(problem, Exception) and len(problem.args) == 1:
            problem = problem.args[0]
        return problem if isinstance(problem, Message) else cls(str(problem))

    @classmethod
    def listed(cls, lead: str, problems: Iterable[str]) -> Self:
        """One message from several. Joining them as text would lose the page's wording."""
        parts = [cls.of(problem) for problem in problems]
        return cls(lead + "; ".join(parts), lead + "; ".join(part.on_page for part in parts))

    def stored(self) -> str:
        """Both wordings in one text, for a worker, which does not know who will read it."""
        return str(self) if self.on_page == self else self + BETWEEN_WORDINGS + self.on_page

    @classmethod
    def restored(cls, stored: str) -> Self:
        text, _, on_page = stored.partition(BETWEEN_WORDINGS)
        return cls(text, on_page)


def quote(text: str) -> str:
    """A user's text for a message, cut short when it is long."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listing(texts: Iterable[str], most: int = 8) -> str:
    quoted = [quote(text) for text in texts]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def problems(error: ValidationError) -> list[tuple[tuple, Message]]:
    """What pydantic found, each with the keys that lead to it."""
    return [(found["loc"], _worded(found)) for found in error.errors()]


def _worded(found: ErrorDetails) -> Message:
    kind, context = found["type"], found.get("ctx", {})
    if kind == "value_error":
        return Message.of(context["error"])
    return Message(IN_A_FILE.get(kind, found["msg"]), ON_A_PAGE.get(kind, "").format(**context))


def explain(error: ValidationError) -> Message:
    told = []
    for place, problem in problems(error):
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
        told.append(Message(f"{key}: {problem}", problem.on_page) if key else problem)
    return Message.listed("", told)
