"""The pragmatic listener over feature typicalities (Carenini et al. 2023, equations 1 to 4).

With T[c, i] the typicality of feature i for noun c:

    S1(u | i) = T[u, i]^λ / Σ T[u', i]^λ        L1(i | u) ∝ T[topic, i] · S1(u | i)
"""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from tropelab.systems.backends.cache import built
from tropelab.systems.backends.device import device
from tropelab.systems.catalog.typicality import TypicalityOptions
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.prompted import FeatureModel
from tropelab.systems.metaphor.ranker import Parameter, Scorer, Scores
from tropelab.systems.metaphor.words import Words

# What the speaker could have said instead. It is fixed, so no item's answer depends on another.
ALTERNATIVES = """
    a lion, a snake, a lamb, an owl, a dog, a rat, a butterfly, a turtle, a king, a child,
    a soldier, a teacher, a clown, a thief, a rock, a river, a storm, a flower, a tree, a fire,
    the sun, ice, gold, poison, a machine, a knife, a mirror, a prison, a bridge, a puzzle,
    a gift, a dream
""".replace("\n", "").split(",")


class Typicality(FeatureModel):
    tunable = ("rationality",)

    def __init__(self, options: TypicalityOptions) -> None:
        super().__init__(options)
        nouns = [prompts.Noun.of(noun.strip()) for noun in ALTERNATIVES]
        self.alternatives = [prompts.about(options.noun_prompt, noun) for noun in nouns]
        self.record("noun_prompt", "adjective_prompt")
        self.provenance["alternatives"] = [noun.phrase for noun in nouns]
        inputs = (
            self.provenance["lm_revision"],
            self.provenance["lm_precision"],
            self.alternatives,
            self.features,
            options.full_stop,
        )
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()
        table = np.load(built(f"typicality-{key}", self._measure) / "table.npy")
        self.measured = torch.from_numpy(table).to(device())

    def _measure(self, folder: Path) -> None:
        texts = tqdm(self.alternatives, "Measuring typicalities, once", disable=None)
        np.save(folder / "table.npy", torch.stack(list(map(self.over_features, texts))).cpu())

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        topic, vehicle = self.halves(metaphors, words)
        pairs = zip(self.alternatives, self.measured, strict=True)
        others = torch.stack([self.renormalised(p, words.vocabulary, known) for p, known in pairs])
        others = others.T[words.index]  # [metaphor, word, noun]
        said = [[self.vehicle_prompt(m) == other for other in self.alternatives] for m in metaphors]
        is_vehicle = torch.tensor(said, device=device())[:, None]

        def score(rationality: Parameter) -> Scores:
            rivals = (rationality * others).masked_fill(is_vehicle, -math.inf).logsumexp(dim=-1)
            speaker = rationality * vehicle - torch.logaddexp(rationality * vehicle, rivals)
            return Scores(topic + speaker)

        return score
