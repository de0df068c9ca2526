"""An instruction-tuned model's reply to a prompt over an item's columns."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from tropelab.systems.assistants.options import AssistantOptions, Template, placeholders
from tropelab.systems.base import Model, Name
from tropelab.systems.metaphor.options import LEXICON
lazy from tropelab.systems.assistants.chat import AdjectiveWriter, Writer


class ChatOptions(AssistantOptions):
    summary = "a chat model's reading, or its reply to your prompt (a 3.4 GB download)"
    smallest_chunk = 64
    in_dashboard = {"adjectives": True, "prompt": "", "system_message": "", "reply_start": ""}

    reply_start: Template = Field("", description="begins the reply, which the model continues")
    max_tokens: int = Field(256, ge=1, le=32_000, description="a longer reply is left out")
    temperature: float = Field(0, ge=0, le=2, description="above 0, replies are sampled")
    seed: int = Field(1, ge=0, lt=2**31, description="for sampling")
    keep_refusals: bool = Field(False, description="keep a reply that reads like a refusal")
    adjectives: bool = Field(
        False, description="answer a metaphor with single adjectives, and not in free text"
    )
    lexicon: Annotated[Name | None, LEXICON] = Field(
        None, title="Lexicon", description="a table of the adjectives to choose from"
    )
    encoding: Name | None = Field(None, description="of tables; by default UTF-8")

    @model_validator(mode="after")
    def _fitting(self) -> Self:
        if self.hosted and self.reply_start:
            raise ValueError("the protocol for hosted models has no way to begin a reply")
        if self.adjectives and self.temperature:
            raise ValueError("adjectives are ranked and not sampled, so leave out temperature")
        if self.prompt and not any(map(placeholders, self.templates())):
            raise ValueError("the prompt is the same for every item; write {item} in it")
        return self

    def columns(self) -> set[str]:
        """A metaphor's parts are read from its form."""
        return super().columns() - (
            {"topic", "is", "target", "source"} if self.adjectives else set()
        )

    def templates(self) -> list[str]:
        return [*super().templates(), self.reply_start]

    def load(self) -> Model:
        return AdjectiveWriter(self) if self.adjectives else Writer(self)


OPTIONS = ChatOptions
