"""Models that ask a language model about a fixed set of features."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from tropelab.systems.backends.hub import Checkpoint
from tropelab.systems.backends.language import LanguageModel
from tropelab.systems.backends.network import CAUSAL, load_network
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.lexicon import describe, feature_set
from tropelab.systems.metaphor.options import FeatureOptions, PromptOptions
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Ranker
from tropelab.systems.metaphor.words import Words


class PromptedModel(Ranker):
    """Has a language model, and the prompt that asks it what a metaphor means."""

    options: PromptOptions
    batch_size = 8

    def __init__(self, options: PromptOptions) -> None:
        super().__init__(options)
        network = load_network(Checkpoint.find(options.lm), CAUSAL, options.precision)
        self.language = LanguageModel(network)
        self.provenance |= network.provenance("lm")
        self.record("prompt", "full_stop")

    def reading_prompt(self, metaphor: Metaphor) -> str:
        return prompts.reading(self.options.prompt, metaphor)

    def log_probabilities(self, prompt: str, words: Sequence[str]) -> Tensor:
        ending = "." if self.options.full_stop else ""
        return self.language.log_probabilities(prompt, [word + ending for word in words])

    def knows(self, word: str) -> bool:
        return super().knows(word) and self.language.knows(f"{word}.")

    def check(self, metaphor: Metaphor) -> None:
        super().check(metaphor)
        self.language.encode(self.reading_prompt(metaphor))


class FeatureModel(PromptedModel):
    options: FeatureOptions

    def __init__(self, options: FeatureOptions) -> None:
        super().__init__(options)
        lexicon = feature_set(options.lexicon, options.encoding)
        self.features = tuple(lexicon)
        self.places = {word: place for place, word in enumerate(self.features)}
        self.provenance |= describe(lexicon, options.lexicon or "properties")
        self.over_features = lru_cache(maxsize=512)(self._over_features)

    def choices(self, metaphors: Sequence[Metaphor]) -> Words:
        return Words.all_but_own(self.features, metaphors)

    def _over_features(self, prompt: str) -> Tensor:
        return self.log_probabilities(prompt, self.features)

    def renormalised(
        self, prompt: str, words: Sequence[str], known: Tensor | None = None
    ) -> Tensor:
        """Log probabilities as shares of the feature set's, for words inside that set or not."""
        known = self.over_features(prompt) if known is None else known
        others = [word for word in dict.fromkeys(words) if word not in self.places]
        places = self.places | {word: place for place, word in enumerate(others, len(known))}
        values = torch.cat([known, self.log_probabilities(prompt, others)])
        return values[[places[word] for word in words]] - known.logsumexp(dim=0)

    def after(self, texts: Sequence[str], words: Words) -> Tensor:
        """[metaphor, word]: each row's words after that row's prompt."""
        rows = [self.renormalised(text, row) for text, row in zip(texts, words.rows(), strict=True)]
        return torch.stack(rows)

    def topic_prompt(self, metaphor: Metaphor) -> str:
        return prompts.about(self.options.noun_prompt, prompts.topic(metaphor))

    def vehicle_prompt(self, metaphor: Metaphor) -> str:
        if noun := prompts.vehicle(metaphor):
            return prompts.about(self.options.noun_prompt, noun)
        return prompts.fill(self.options.adjective_prompt, adjective=metaphor.source.lower())

    def halves(self, metaphors: Sequence[Metaphor], words: Words) -> tuple[Tensor, Tensor]:
        return (
            self.after(list(map(self.topic_prompt, metaphors)), words),
            self.after(list(map(self.vehicle_prompt, metaphors)), words),
        )
