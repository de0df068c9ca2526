"""The pragmatic listener over word vectors (Cohn-Gordon and Bergen 2019)."""

from typing import Annotated

from pydantic import Field

from tropelab.systems.base import Model
from tropelab.systems.metaphor.options import (
    Count,
    VectorOptions,
)
lazy from tropelab.systems.metaphor.models.l1 import L1

Deviation = Annotated[float, Field(ge=0.01, le=10)]
Sigma1 = Annotated[Deviation, Field(description="standard deviation of the listener's prior")]
Sigma2 = Annotated[Deviation, Field(description="standard deviation of a word's meaning")]


class L1Options(VectorOptions):
    summary = "the pragmatic listener over word vectors"

    sigma1: Sigma1 = 0.1
    sigma2: Sigma2 = 0.1
    utterances: Count = Field(100, description="how many alternatives the speaker has")

    def load(self) -> Model:
        return L1(self)


OPTIONS = L1Options
