"""The listener over a table of states (Cohn-Gordon and Bergen 2019, equations 4 to 6)."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from tropelab.errors import quote
from tropelab.systems.backends.cache import digest
from tropelab.systems.base import Unreadable
from tropelab.systems.catalog.discrete import DiscreteOptions
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Ranker, Scorer, Scores
from tropelab.systems.metaphor.states import ANY_TARGET, World, read_states
from tropelab.systems.metaphor.words import Words


class Discrete(Ranker):
    def __init__(self, options: DiscreteOptions) -> None:
        super().__init__(options)
        path = Path(options.states)
        self.features, self.worlds = read_states(path, options.encoding)
        self.provenance |= {"states": path.name, "states_hash": digest(path)}

    def world(self, metaphor: Metaphor) -> World:
        if world := self.worlds.get(metaphor.target.lower(), self.worlds.get(ANY_TARGET)):
            return world
        raise Unreadable(f"the table has no states for {quote(metaphor.target)}")

    def check(self, metaphor: Metaphor) -> None:
        if metaphor.source.lower() not in self.world(metaphor).words:
            raise Unreadable(f"{quote(metaphor.source)} is true of no possible state in the table")

    def knows(self, word: str) -> bool:
        return word in self.features

    def posterior(self, metaphor: Metaphor) -> Tensor:
        """L1(w, q | source), shaped [state, feature]."""
        world = self.world(metaphor)
        literal = world.meaning * world.prior
        literal /= literal.sum(dim=-1, keepdim=True)  # L0(w | u)
        holds = (literal @ world.has, literal @ (1 - world.has))
        conveyed = world.has * holds[0][:, None] + (1 - world.has) * holds[1][:, None]
        # Where no word conveys a state's feature, the speaker has nothing to say.
        speaker = (conveyed / conveyed.sum(dim=0)).nan_to_num()  # S1(u | w, q)
        joint = speaker[world.words.index(metaphor.source.lower())] * world.prior[:, None]
        return joint / joint.sum()

    def choices(self, metaphors: Sequence[Metaphor]) -> Words:
        return Words.of([self.features] * len(metaphors))

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        values, shifts = [], []
        for metaphor, row in zip(metaphors, words.rows(), strict=True):
            world, joint = self.world(metaphor), self.posterior(metaphor)
            shift = (joint * world.has).sum(dim=0) / joint.sum(dim=0) - world.prior @ world.has
            columns = [self.features.index(word) for word in row]
            values.append(joint.sum(dim=0).log()[columns])
            shifts.append(shift[columns])
        scores = Scores(torch.stack(values), torch.stack(shifts))
        return lambda: scores
