"""What the tables of a study file have in common."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

MAX_TEXT = 50_000

Text = Annotated[str, Field(min_length=1)]


def shaped(pattern: str, rule: str) -> AfterValidator:
    """Requires a text to match `pattern`, and says `rule` to whoever wrote one that does not."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(check)


class Schema(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, str_max_length=MAX_TEXT
    )

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, given: object) -> object:
        if _holds_nul(given):
            raise ValueError("text may not hold the NUL character")
        return given


def _holds_nul(value: object) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(map(_holds_nul, value))
    return isinstance(value, str) and "\0" in value
