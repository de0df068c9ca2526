"""`l1`, with a prior from a language model and from similarity."""

from typing import Annotated

from pydantic import Field

from tropelab.systems.base import Model
from tropelab.systems.catalog.l1 import L1Options, Sigma1, Sigma2
from tropelab.systems.metaphor.options import (
    PromptOptions,
)
lazy from tropelab.systems.metaphor.models.joint import Joint

Weight = Annotated[float, Field(ge=-1000, le=1000)]


class JointOptions(PromptOptions, L1Options):
    summary = "l1 with a language model's prior"

    # All fitted to the 2019 ratings, with the default vectors and language model.
    sigma1: Sigma1 = 1.1
    sigma2: Sigma2 = 1.4
    reading_weight: Weight = Field(0.033, description="of the language model's reading")
    commonness_weight: Weight = Field(-0.022, description="of how common the word is anyway")
    similarity_weight: Weight = Field(1, description="of the cosine to the phrase")
    source_weight: Weight = Field(-0.75, description="of the cosine to the source")

    def load(self) -> Model:
        return Joint(self)


OPTIONS = JointOptions
