"""The pragmatic listener over word vectors (Cohn-Gordon and Bergen 2019, equations 8 to 11)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from tropelab.errors import UserError
from tropelab.systems.backends.device import scaled
from tropelab.systems.base import Unreadable
from tropelab.systems.catalog.l1 import L1Options
from tropelab.systems.metaphor.integral import listener
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Parameter, Scorer, Scores
from tropelab.systems.metaphor.space import Adjectives, VectorModel
from tropelab.systems.metaphor.words import Words

CONCRETE_ABOVE = 3
OUT_OF_REACH = 1e8  # An utterance this far away is never chosen, so it can fill up a short row.


class L1(VectorModel):
    options: L1Options
    tunable: tuple[str, ...] = ("sigma1", "sigma2")

    def __init__(self, options: L1Options) -> None:
        super().__init__(options)
        concrete = [word for word, rating in self.lexicon.items() if rating > CONCRETE_ABOVE]
        if not concrete:
            raise UserError(
                f"the speaker's alternatives are the adjectives with a concreteness above "
                f"{CONCRETE_ABOVE}, and the lexicon has none with a vector"
            )
        self.alternatives = Adjectives(concrete, self.embed(concrete))
        self.record("utterances")

    def check(self, metaphor: Metaphor) -> None:
        super().check(metaphor)
        own = (metaphor.source.lower(), metaphor.target.lower())
        if all(word in own for word in self.alternatives.places):
            raise Unreadable("the lexicon has no other concrete adjective for the speaker to use")

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        size = scaled(self.batch_size)  # Each metaphor's utterances take most of a megabyte.
        starts = range(0, len(metaphors), size)
        projected = torch.cat(
            [self._projected(metaphors[at : at + size], words.part(at, at + size)) for at in starts]
        )

        def score(sigma1: Parameter, sigma2: Parameter) -> Scores:
            return Scores(*listener(projected, sigma1, sigma2))

        return score

    def _projected(self, metaphors: Sequence[Metaphor], words: Words) -> Tensor:
        """q·(E(u) − t), as [metaphor, word, utterance]."""
        targets = self.targets(metaphors)
        others = self.alternatives.nearest(targets, metaphors, self.options.utterances).index
        utterances = torch.cat(
            [self.sources(metaphors)[:, None], self.alternatives.vectors[others]], dim=1
        )
        projected = self.along(utterances.sub_(targets[:, None]), words)
        projected[..., 1:].masked_fill_(others[:, None] < 0, OUT_OF_REACH)
        return projected
