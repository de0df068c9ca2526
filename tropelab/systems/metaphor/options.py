"""The options that several models of metaphor have in common."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from tropelab.systems.base import Asset, Name, Options, Precision

GPT2 = "openai-community/gpt2"
HUB_HINT = (
    "A Hugging Face model such as gpt2 or distilbert/distilgpt2, or a name in the asset folder."
)
VECTORS = Asset(f"{HUB_HINT} “glove” is the 2019 paper's.", on_hub=True)
LEXICON = Asset("A table of adjectives in the asset folder, in place of the default.")

Count = Annotated[int, Field(ge=1, le=5000)]


def template(*placeholders: str) -> AfterValidator:
    """A prompt needs one of these placeholders, beside any {is}, and may have no others."""

    def check(text: str) -> str:
        used = set(re.findall(r"\{(\w+)\}", text))
        if not used <= set(placeholders) or not used - {"is"}:
            raise ValueError(f"write it with {', '.join(f'{{{name}}}' for name in placeholders)}")
        return text

    return AfterValidator(check)


class TableOptions(Options):
    preset = "metaphor"

    encoding: Name | None = Field(
        None, description="of tables; by default UTF-8", exclude_if=lambda name: name is None
    )


class LexiconOptions(TableOptions):
    lexicon: Annotated[Name | None, LEXICON] = Field(
        None, title="Lexicon", description="a table of the adjectives to choose from"
    )


class VectorOptions(LexiconOptions):
    version = 2  # Version 1's default lexicon had nouns, verbs and second spellings.

    vectors: Annotated[Name, VECTORS] = Field(
        GPT2,
        title="Word vectors",
        description='a GloVe or word2vec text file, "glove", or a transformer model',
    )
    projections: Count = Field(100, description="how many adjectives near the phrase are ranked")


class PromptOptions(LexiconOptions):
    version = 2  # Version 1 could be wrong for recurrent, convolutional and ALiBi models.

    lm: Annotated[Name, Asset(HUB_HINT, on_hub=True)] = Field(
        GPT2, title="Language model", description="a causal language model, by hub name or folder"
    )
    precision: Precision = "auto"
    prompt: Annotated[Name, template("is", "metaphor", "topic")] = Field(
        "{metaphor}. This means that {topic} {is}", description="asks for a reading"
    )
    full_stop: bool = Field(False, description="score each word with a full stop after it")


class FeatureOptions(PromptOptions):
    noun_prompt: Annotated[Name, template("is", "noun")] = Field(
        "{noun} {is}", description="asks about a noun"
    )
    adjective_prompt: Annotated[Name, template("adjective")] = Field(
        "Something {adjective} is", description="asks about an adjective source"
    )
