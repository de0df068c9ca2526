"""Adjectives nearest by cosine to the mean of the source and the target."""

from tropelab.systems.base import Model
from tropelab.systems.metaphor.options import (
    VectorOptions,
)
lazy from tropelab.systems.metaphor.models.baseline import Baseline


class BaselineOptions(VectorOptions):
    summary = "the nearest adjectives"

    def load(self) -> Model:
        return Baseline(self)


OPTIONS = BaselineOptions
