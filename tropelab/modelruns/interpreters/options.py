"""A model's options. They are the flags of `interpret` and the keys of a study file's system."""

import pkgutil
import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from tropelab.errors import UserError, explain, quote
from tropelab.modelruns.interpreters import models

MODELS = sorted(module.name for module in pkgutil.iter_modules(models.__path__))
GPT2 = "openai-community/gpt2"
HUB_ASSETS = ("vectors", "lm")  # Options that name a file, a folder or a hub model.
TABLES = ("lexicon", "states")
ASSETS = (*HUB_ASSETS, *TABLES)

Deviation = Annotated[float, Field(ge=0.01, le=10)]
Weight = Annotated[float, Field(ge=-1000, le=1000)]
Count = Annotated[int, Field(ge=1, le=5000)]
Name = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]+$")]

# Like its weights, fitted to the 2019 ratings with the default vectors and language model.
OWN_DEFAULTS = {"joint": {"sigma1": 1.1, "sigma2": 1.4}}
PLACEHOLDERS = {
    "prompt": {"metaphor", "topic", "is"},
    "noun_prompt": {"noun", "is"},
    "adjective_prompt": {"adjective"},
}


class Options(BaseModel):
    """A model reads the options that concern it and ignores the rest."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str = Field(description=f"one of {', '.join(MODELS)}")
    vectors: Name = Field(
        GPT2, description='a GloVe or word2vec text file, "glove", or a transformer model'
    )
    lexicon: Name | None = Field(None, description="a table of the adjectives to choose from")
    encoding: Name | None = Field(
        None, description="of tables; by default UTF-8", exclude_if=lambda name: name is None
    )
    sigma1: Deviation = Field(0.1, description="l1: standard deviation of the listener's prior")
    sigma2: Deviation = Field(0.1, description="l1: standard deviation of a word's meaning")
    utterances: Count = Field(100, description="l1: how many alternatives the speaker has")
    projections: Count = Field(100, description="how many adjectives near the phrase are ranked")

    lm: Name = Field(GPT2, description="a causal language model, by hub name or folder")
    prompt: Name = Field(
        "{metaphor}. This means that {topic} {is}", description="lm, joint: asks for a reading"
    )
    noun_prompt: Name = Field("{noun} {is}", description="typicality: asks about a noun")
    adjective_prompt: Name = Field(
        "Something {adjective} is", description="typicality: asks about an adjective source"
    )
    full_stop: bool = Field(False, description="score each word with a full stop after it")
    rationality: float = Field(2, ge=0.01, le=100, description="typicality: the speaker's λ")
    states: Name | None = Field(None, description="discrete: a table of states and features")
    reading_weight: Weight = Field(0.033, description="joint: of the language model's reading")
    commonness_weight: Weight = Field(-0.022, description="joint: of how common the word is anyway")
    similarity_weight: Weight = Field(1, description="joint: of the cosine to the phrase")
    source_weight: Weight = Field(-0.75, description="joint: of the cosine to the source")

    @model_validator(mode="before")
    @classmethod
    def _with_its_own_defaults(cls, given: Mapping[str, object]) -> Mapping[str, object]:
        return {**OWN_DEFAULTS.get(str(given.get("model")).lower(), {}), **given}

    @field_validator(*PLACEHOLDERS)
    @classmethod
    def _fillable(cls, template: str, info: ValidationInfo) -> str:
        allowed = PLACEHOLDERS[str(info.field_name)]
        used = set(re.findall(r"\{(\w+)\}", template))
        if not used <= allowed or not used - {"is"}:
            raise ValueError(
                f"write it with {', '.join(f'{{{name}}}' for name in sorted(allowed))}"
            )
        return template

    @field_validator("model")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in MODELS:
            raise ValueError(f"there is no model {quote(name)}; choose from {', '.join(MODELS)}")
        return name.lower()


def bounds(option: str) -> tuple[float, float]:
    schema = Options.model_json_schema()["properties"][option]
    return schema["minimum"], schema["maximum"]


def is_file_name(option: str, name: str) -> bool:
    """Whether an asset's name can only mean a file, even if there is no such file."""
    return option not in HUB_ASSETS or name.lower().endswith(
        (".txt", ".vec", ".gz", ".zip", ".bin")
    )


def parse_options(given: Mapping[str, object]) -> Options:
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        raise UserError(explain(error)) from None
