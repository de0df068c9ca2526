"""Adjectives nearest by cosine to the mean of the source and the target."""

from collections.abc import Sequence

from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Scorer, Scores
from tropelab.systems.metaphor.space import VectorModel
from tropelab.systems.metaphor.words import Words


class Baseline(VectorModel):
    probabilistic = False
    batch_size = 128

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        scores = Scores(self.cosines(self.means(metaphors), words))
        return lambda: scores
