"""A lexicon's adjectives in a vector space, and the models that work there."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import torch
from torch import Tensor
from torch.nn.functional import normalize

from tropelab.errors import UserError, listing
from tropelab.systems.backends.device import device
from tropelab.systems.backends.vectors import FileVectors, TokenVectors, load_vectors
from tropelab.systems.base import Unreadable
from tropelab.systems.metaphor.lexicon import chosen_lexicon, describe
from tropelab.systems.metaphor.options import VectorOptions
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Ranker
from tropelab.systems.metaphor.words import Words

TOKEN_VECTOR_LENGTH = 6.0  # About GloVe's, so that σ means the same in a transformer's table.


class Adjectives:
    """Words with their vectors, searched by cosine."""

    def __init__(self, words: Sequence[str], vectors: Tensor) -> None:
        self.words = tuple(words)
        self.vectors = vectors
        self.directions = normalize(vectors, dim=-1)
        self.places = defaultdict(list)
        for place, word in enumerate(words):
            self.places[word.lower()].append(place)

    def nearest(self, points: Tensor, metaphors: Sequence[Metaphor], count: int) -> Words:
        """The `count` nearest to each point, never that metaphor's own source or target."""
        # Whole steps of 1e-12, less a fraction for the place: ties then go to the earlier word.
        closeness = (normalize(points, dim=-1) * 1e12 @ self.directions.T).round_()
        closeness -= self._fractions
        own = [
            (row, place)
            for row, metaphor in enumerate(metaphors)
            for word in (metaphor.source, metaphor.target)
            for place in self.places.get(word.lower(), ())
        ]
        if own:
            closeness[tuple(zip(*own, strict=True))] = -math.inf
        best = closeness.topk(min(count, len(self.words)))
        return Words(self.words, best.indices.where(best.values.isfinite(), -1))

    @cached_property
    def _fractions(self) -> Tensor:
        return torch.arange(len(self.words)).to(self.vectors) / len(self.words)


class VectorModel(Ranker):
    """Chooses among the adjectives nearest to the mean of the source and the target."""

    options: VectorOptions
    halves_are_probabilistic = False

    def __init__(self, options: VectorOptions) -> None:
        super().__init__(options)
        lexicon = chosen_lexicon(options.lexicon, options.encoding)
        self.vectors = load_vectors(options.vectors)
        words = [word for word in lexicon if word in self.vectors]
        if isinstance(self.vectors, TokenVectors) and not options.lexicon:
            # A word of several tokens lies near others that are spelled alike.
            words = [word for word in words if len(self.vectors.tokens(word)) == 1]
        if not words:
            raise UserError(f"no word of the lexicon has a vector in {options.vectors}")
        self.origin, self.scale = torch.zeros(()), 1.0
        table = self.embed(words)
        if isinstance(self.vectors, TokenVectors) and len(words) > 1:
            self.origin = table.mean(dim=0)
            self.scale = TOKEN_VECTOR_LENGTH / float((table - self.origin).norm(dim=-1).mean())
        self.lexicon = {word: lexicon[word] for word in words}
        self.adjectives = Adjectives(words, (table - self.origin) * self.scale)
        self._directions = lru_cache(1)(lambda words: normalize(self.embed(words), dim=-1))
        self.provenance |= {
            "vectors": self.vectors.name,
            "vectors_revision": self.vectors.identity,
            **describe(self.lexicon, options.lexicon or "default"),
        }
        if isinstance(self.vectors, FileVectors) and self.vectors.warning:
            self.provenance["vectors_warning"] = self.vectors.warning
        self.record("projections")

    def embed(self, words: Sequence[str]) -> Tensor:
        """In double precision, so that no batch size or device changes which words are nearest."""
        vectors = torch.from_numpy(self.vectors[words]).to(device(), torch.float64)
        return (vectors - self.origin) * self.scale

    def along(self, vectors: Tensor, words: Words) -> Tensor:
        """Each metaphor's vectors along its words' directions, as [metaphor, word, vector]."""
        if words.vocabulary is self.adjectives.words:
            directions = self.adjectives.directions
        else:
            directions = self._directions(words.vocabulary)
        if len(directions) > words.index.shape[1]:
            return directions[words.index] @ vectors.mT
        rows = torch.arange(len(vectors), device=device())[:, None]  # Each has nearly all words.
        return (vectors @ directions.T).mT[rows, words.index]

    def sources(self, metaphors: Sequence[Metaphor]) -> Tensor:
        return self.embed([metaphor.source for metaphor in metaphors])

    def targets(self, metaphors: Sequence[Metaphor]) -> Tensor:
        return self.embed([metaphor.target for metaphor in metaphors])

    def means(self, metaphors: Sequence[Metaphor]) -> Tensor:
        return (self.sources(metaphors) + self.targets(metaphors)) / 2

    def cosines(self, points: Tensor, words: Words) -> Tensor:
        return self.along(normalize(points, dim=-1)[:, None], words)[..., 0]

    def halves(self, metaphors: Sequence[Metaphor], words: Words) -> tuple[Tensor, Tensor]:
        targets, sources = self.targets(metaphors), self.sources(metaphors)
        return self.cosines(targets, words), self.cosines(sources, words)

    def knows(self, word: str) -> bool:
        return word in self.vectors

    def check(self, metaphor: Metaphor) -> None:
        if unknown := [w for w in (metaphor.source, metaphor.target) if not self.knows(w)]:
            raise Unreadable(f"there is no vector for {listing(unknown)}")

    def choices(self, metaphors: Sequence[Metaphor]) -> Words:
        return self.adjectives.nearest(self.means(metaphors), metaphors, self.options.projections)
