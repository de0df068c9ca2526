"""Adjectives nearest by cosine to the mean of the source and the target."""

from tropelab.systems.base import Model
from tropelab.systems.metaphor.options import (
    VectorOptions,
)


class BaselineOptions(VectorOptions):
    summary = "the nearest adjectives"

    def load(self) -> Model:
        from tropelab.systems.metaphor.models.baseline import Baseline

        return Baseline(self)


OPTIONS = BaselineOptions
