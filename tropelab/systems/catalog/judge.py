"""An instruction-tuned model's answer to a criterion's question about each candidate."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from tropelab.systems.assistants.options import AssistantOptions, Template, placeholders
from tropelab.systems.base import Model, Name
lazy from tropelab.systems.assistants.judge import Judge

SLIDER = (0, 100)


def _split(labels: object) -> object:
    return [label.strip() for label in labels.split("|")] if isinstance(labels, str) else labels


class JudgeOptions(AssistantOptions):
    summary = "a model's answer to a criterion's question"
    proposes = False

    question: Annotated[Template, Field(min_length=1)] = Field(
        description="what is asked about each candidate; for a study, by default its criterion's"
    )
    guidance: Template = Field("", description="a help text for the question")
    instructions: Template = Field("", description="what participants read before they begin")
    points: int | None = Field(None, ge=2, le=101, description="of a scale; by default 0 to 100")
    low: Template = Field("Not at all", description="the label of the lowest answer")
    high: Template = Field("Completely", description="the label of the highest")
    labels: Annotated[tuple[Name, ...], BeforeValidator(_split)] = Field(
        (), max_length=101, description="or one for each point, from the lowest, between | signs"
    )

    @model_validator(mode="after")
    def _fitting(self) -> Self:
        if self.labels and (len(self.labels) < 2 or self.points not in (None, len(self.labels))):
            raise ValueError("give one label for each point of the scale, and at least two")
        if self.prompt and not {"rubric", "candidate"} <= set(placeholders(self.prompt)):
            raise ValueError("a judge's prompt needs {rubric} and {candidate}")
        return self

    @property
    def ends(self) -> tuple[int, int]:
        points = self.points or len(self.labels)
        return (1, points) if points else SLIDER

    def load(self) -> Model:
        return Judge(self)


OPTIONS = JudgeOptions
