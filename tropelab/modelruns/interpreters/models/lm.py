"""A causal language model's own reading (Carenini et al. 2023, experiment 2)."""

from collections.abc import Sequence

from tropelab.modelruns.interpreters.base import Scorer, Scores, Words
from tropelab.modelruns.interpreters.features import FeatureModel
from tropelab.modelruns.interpreters.metaphor import Metaphor


class Lm(FeatureModel):
    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        scores = Scores(self.after(list(map(self.reading_prompt, metaphors)), words))
        return lambda: scores


MODEL = Lm
