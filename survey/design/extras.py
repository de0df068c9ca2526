"""What a study asks beside its items: checks, practice items and closing questions."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from survey.design.schema import Schema, Text, shaped
from survey.responses.base import HIGHEST_VALUE, MOST_SHOWN
from tropelab.errors import Message

ColumnName = Annotated[
    str,
    shaped(
        r"[a-z][a-z0-9_]{0,39}",
        "begin with a letter, and use at most 40 of a to z, digits and _, as in native_language",
    ),
]


def _ordered(bounds: tuple[int, int]) -> tuple[int, int]:
    if not 0 <= bounds[0] <= bounds[1] <= HIGHEST_VALUE:
        raise ValueError(
            Message(
                "an accepted range is [lowest, highest], within 0 to 100",
                "write a range with its lowest rating first, within 0 to 100",
            )
        )
    return bounds


def _as_range(given: object) -> object:
    return (given, given) if isinstance(given, int) else given


Accepted = Annotated[tuple[int, int], BeforeValidator(_as_range), AfterValidator(_ordered)]


class Example(Schema):
    """An item with the answers to one criterion that are accepted for it."""

    item: Text
    context: str = ""
    criterion: str = ""  # Its name. By default, the first.
    # Its candidates, each with a range of ratings or ranks.
    accept: dict[Text, Accepted] = Field({}, max_length=MOST_SHOWN)
    answers: list[Text] = Field([], max_length=100)  # Of which a typed answer must hold one.

    @model_validator(mode="after")
    def _accepts_something(self) -> Self:
        if not (self.accept or self.answers):
            raise ValueError(
                Message(
                    "give `accept`, or for typed answers `answers`",
                    "give its candidates and accepted ranges, or its accepted words",
                )
            )
        return self

    @property
    def candidates(self) -> list[str]:
        """In an order that survives storage: PostgreSQL rearranges a JSON object's keys."""
        return sorted(self.accept)


class Practice(Example):
    explanation: str = ""


class Check(Example):
    among_items: bool = False


class Question(Schema):
    name: ColumnName
    text: Text
    choices: list[Text] = Field(default=[], max_length=50)
    required: bool = True
    accept: list[Text] = []

    @model_validator(mode="after")
    def _among_choices(self) -> Self:
        if not set(self.accept) <= set(self.choices):
            raise ValueError("every accepted answer must be one of the choices")
        return self
