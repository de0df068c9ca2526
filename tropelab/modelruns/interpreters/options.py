"""A model's options. They are the flags of `interpret` and the keys of a study file's system."""

import pkgutil
from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from tropelab.errors import UserError, explain, quote
from tropelab.modelruns.interpreters import models

MODELS = sorted(module.name for module in pkgutil.iter_modules(models.__path__))
GPT2 = "openai-community/gpt2"
HUB_ASSETS = ("vectors",)  # Options that name a file, a folder or a hub model.
ASSETS = (*HUB_ASSETS, "lexicon")

Deviation = Annotated[float, Field(ge=0.001, le=100)]
Count = Annotated[int, Field(ge=1, le=5000)]
Name = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]+$")]


class Options(BaseModel):
    """A model reads the options that concern it and ignores the rest."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str = Field(description=f"one of {', '.join(MODELS)}")
    vectors: Name = Field(
        GPT2, description='a GloVe or word2vec text file, "glove", or a transformer model'
    )
    lexicon: Name | None = Field(None, description="a table of the adjectives to choose from")
    sigma1: Deviation = Field(0.1, description="l1: standard deviation of the listener's prior")
    sigma2: Deviation = Field(0.1, description="l1: standard deviation of a word's meaning")
    utterances: Count = Field(100, description="l1: how many alternatives the speaker has")
    projections: Count = Field(100, description="how many adjectives near the phrase are ranked")

    @field_validator("model")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in MODELS:
            raise ValueError(f"there is no model {quote(name)}; choose from {', '.join(MODELS)}")
        return name.lower()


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
