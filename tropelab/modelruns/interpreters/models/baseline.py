"""Adjectives nearest by cosine to the mean of the source and the target."""

from collections.abc import Sequence

from tropelab.modelruns.interpreters.base import Scorer, Scores, Words
from tropelab.modelruns.interpreters.metaphor import Metaphor
from tropelab.modelruns.interpreters.space import VectorModel


class Baseline(VectorModel):
    probabilistic = False
    batch_size = 128

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        scores = Scores(self.cosines(self.means(metaphors), words))
        return lambda: scores


MODEL = Baseline
