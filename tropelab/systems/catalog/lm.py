"""A causal language model's own reading (Carenini et al. 2023, experiment 2)."""

from tropelab.systems.base import Model
from tropelab.systems.metaphor.options import (
    FeatureOptions,
)
lazy from tropelab.systems.metaphor.models.lm import Lm


class LmOptions(FeatureOptions):
    summary = "a language model's own reading"

    def load(self) -> Model:
        return Lm(self)


OPTIONS = LmOptions
