"""Messages, as a page shows them."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest

from tropelab.errors import Message


def sentence(problem: object) -> str:
    """The page's wording of a message or an error. A file's name keeps its case."""
    text = Message.of(problem).on_page
    starts_with_word = text.partition(" ")[0].isalpha()
    return (text[0].upper() + text[1:] if starts_with_word else text).rstrip(".") + "."


def warn(request: HttpRequest, notes: Iterable[str]) -> None:
    for note in notes:
        messages.warning(request, sentence(note))
