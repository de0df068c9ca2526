"""`l1` with a prior over projections that comes from a language model and from similarity.

log P(q) is a weighted sum of the language model's log probability of q after the reading prompt,
the same after a prompt that mentions no metaphor, and q's cosines to the phrase and to its source.
"""

from collections.abc import Sequence

import torch

from tropelab.systems.catalog.joint import JointOptions
from tropelab.systems.metaphor.models.l1 import L1
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.prompted import PromptedModel
from tropelab.systems.metaphor.ranker import Parameter, Scorer, Scores
from tropelab.systems.metaphor.words import Words

WEIGHTS = ("reading_weight", "commonness_weight", "similarity_weight", "source_weight")
NEUTRAL_PROMPT = "This means that it is"


class Joint(PromptedModel, L1):
    options: JointOptions
    tunable = (*L1.tunable, *WEIGHTS)

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        likelihood = super().prepare(metaphors, words)
        prompted = zip(map(self.reading_prompt, metaphors), words.rows(), strict=True)
        terms = (
            torch.stack([self.log_probabilities(prompt, row) for prompt, row in prompted]),
            torch.stack([self.log_probabilities(NEUTRAL_PROMPT, row) for row in words.rows()]),
            self.cosines(self.means(metaphors), words),
            self.cosines(self.sources(metaphors), words),
        )

        def score(sigma1: Parameter, sigma2: Parameter, **weights: Parameter) -> Scores:
            heard = likelihood(sigma1, sigma2)
            prior = sum(weights[name] * term for name, term in zip(WEIGHTS, terms, strict=True))
            return Scores(heard.values + prior, heard.shift)

        return score
