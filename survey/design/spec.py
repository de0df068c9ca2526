"""What a study asks and by which rules. Launching freezes it, with every default filled in."""

import math
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from survey.design.schema import Schema, Text, shaped
from survey.design.wording import Wording, completed
from survey.presets import metaphor
from survey.recruiting.platforms import OpenLink, Recruiter
from survey.responses import kinds, known_kind
from survey.responses.base import HIGHEST_VALUE, Criterion
from tropelab.errors import Message
from tropelab.money import money

MAX_SHOWN = 100  # Candidates on one page.
SHORTEST_DEFAULT_HOLD = 30

Language = Annotated[
    str,
    shaped(
        r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}", "write a language's code, such as de or de-CH"
    ),
]
Currency = Annotated[
    str,
    shaped(r"[a-zA-Z]{3}", "write a currency's three letters, such as GBP, USD or EUR"),
    AfterValidator(str.upper),
]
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


class Example(Schema):
    """An item whose candidates should each be rated within a range."""

    item: Text
    accept: dict[Text, Annotated[tuple[int, int], AfterValidator(_ordered)]] = Field(
        min_length=1, max_length=MAX_SHOWN
    )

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


class Exclusions(Schema):
    """Which findings take a participant out of the main analysis. None affects their payment."""

    failed_checks: bool = True
    speeding: bool = False
    straight_lining: bool = False
    scripted: bool = False
    seconds_per_rating: float = Field(default=1, gt=0, le=600)


class Design(Schema):
    title: Text = Field(max_length=200)
    consent: Text
    language: Language = "en"
    response: Annotated[str, AfterValidator(known_kind)] = "slider"
    candidates_per_system: int = Field(2, ge=1, le=20)
    drop_shared: bool = False
    items_per_participant: int = Field(12, ge=1, le=500)
    reference: Text | None = None
    minutes: float = Field(6, gt=0, le=1440)
    reward: float | None = Field(None, ge=0, le=1e7)
    currency: Currency | None = None
    hold_minutes: int | None = Field(None, ge=1, le=60 * 24 * 30)
    bar: list[Text] = Field([], max_length=100)
    recruiter: Recruiter = OpenLink()
    practice: list[Practice] = Field([], max_length=20)
    checks: list[Check] = Field([], max_length=20)
    questions: list[Question] = Field([], max_length=30)
    exclusions: Exclusions = Exclusions()
    wording: Wording = Wording()

    @model_validator(mode="before")
    @classmethod
    def _with_its_defaults(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(own := given.get("wording", {}), dict)):
            return given
        language = str(given.get("language", "en"))
        wording = completed(own, language, metaphor.wording(language))
        return {"checks": [metaphor.CHECK]} | given | {"wording": wording}

    def default_wording(self, language: str) -> Wording:
        """What a study like this one would say in that language, with no wording of its own."""
        return Wording.model_validate(completed({}, language, metaphor.wording(language)))

    @cached_property
    def asked(self) -> list[Criterion]:
        """What each item's page asks."""
        words = self.wording
        keys = {"text": words.question, "low": words.low, "high": words.high}
        kind = kinds()[self.response]
        return [kind.model_validate({k: v for k, v in keys.items() if k in kind.model_fields})]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [question.name for question in self.questions]
        if len(set(names)) < len(names):
            raise ValueError(
                Message(
                    "questions: each needs a name of its own",
                    "two questions have the same “column in the export”; rename one",
                )
            )
        if self.recruiter.name == "prolific" and self.hold < self.time_allowed:
            problem = f"Prolific gives people at least {self.time_allowed} minutes"
            raise ValueError(Message.about("hold_minutes", problem))
        if self.bar and not self.recruiter.has_lasting_ids:
            problem = "this recruiter cannot tell who took part in another study"
            raise ValueError(Message.about("bar", problem))
        return self

    @property
    def pay(self) -> str:
        """The reward with its currency, or nothing if there is no reward."""
        return "" if self.reward is None else money(self.reward, self.currency)

    @property
    def time_allowed(self) -> int:
        """Prolific's least time limit for a study of this length, in minutes."""
        return math.ceil(2 + 2 * self.minutes + 2 * math.sqrt(self.minutes))

    @property
    def hold(self) -> int:
        return self.hold_minutes or max(self.time_allowed, SHORTEST_DEFAULT_HOLD)
