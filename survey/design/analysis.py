"""What a study plans to ask of its answers."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from survey.design.schema import Schema, Text
from tropelab.errors import UserError
from tropelab.statistics.options import Options

Columns = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Margin = Annotated[float, Field(gt=0, le=100)]


class Analysis(Schema):
    covariate: Columns = []
    by: str = ""
    contrasts: Literal["all", "reference"] = "all"
    margin: Margin | dict[Text, Margin] | None = None  # For every criterion, or by their names.
    metric: Columns = []

    @cached_property
    def options(self) -> Options:
        return Options().but(**dict(self))

    @model_validator(mode="after")
    def _readable(self) -> Self:
        try:
            Options().but(**dict(self))
        except UserError as error:
            raise ValueError(str(error)) from None
        return self
