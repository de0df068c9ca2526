"""A causal language model's own reading (Carenini et al. 2023, experiment 2)."""

from collections.abc import Sequence

from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.prompted import FeatureModel
from tropelab.systems.metaphor.ranker import Scorer, Scores
from tropelab.systems.metaphor.words import Words


class Lm(FeatureModel):
    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        scores = Scores(self.after(list(map(self.reading_prompt, metaphors)), words))
        return lambda: scores
