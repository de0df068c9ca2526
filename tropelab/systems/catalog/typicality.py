"""The pragmatic listener over feature typicalities (Carenini et al. 2023)."""

from pydantic import Field

from tropelab.systems.base import Model
from tropelab.systems.metaphor.options import (
    FeatureOptions,
)
lazy from tropelab.systems.metaphor.models.typicality import Typicality


class TypicalityOptions(FeatureOptions):
    summary = "the pragmatic listener over a language model"

    rationality: float = Field(2, ge=0.01, le=100, description="the speaker's λ")

    def load(self) -> Model:
        return Typicality(self)


OPTIONS = TypicalityOptions
