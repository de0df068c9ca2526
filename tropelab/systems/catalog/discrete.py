"""The listener over a table of states (Cohn-Gordon and Bergen 2019, equations 4 to 6)."""

from typing import Annotated

from pydantic import Field

from tropelab.systems.base import Asset, Model, Name
from tropelab.systems.metaphor.options import (
    TableOptions,
)
lazy from tropelab.systems.metaphor.models.discrete import Discrete


class DiscreteOptions(TableOptions):
    summary = "the pragmatic listener over a table of states"

    states: Annotated[Name, Asset("A table of states in the asset folder.")] = Field(
        description="a table of states and features"
    )

    def load(self) -> Model:
        return Discrete(self)


OPTIONS = DiscreteOptions
