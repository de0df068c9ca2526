"""How likely a causal language model finds each of many words or answers after a prompt."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from tropelab.errors import Message, UserError, quote
from tropelab.sequences import common_start
from tropelab.systems.backends.device import device
from tropelab.systems.backends.network import Network
from tropelab.systems.backends.tree import Tokens, Trees
from tropelab.systems.base import Unreadable

LONGEST_WORD = 64  # Tokens.
EXTENDED_AT_ONCE = 24


class LanguageModel:
    def __init__(self, network: Network) -> None:
        self.network, self.tokenizer, self.trees = network, network.tokenizer, Trees(network)
        self._words: dict[str, Tokens] = {}
        if not network.remembered("causal", self._is_causal):
            problem = f"{quote(network.label)} reads ahead"
            raise UserError(
                Message(
                    f"{problem}; --lm needs a causal model",
                    f"{problem}; on the Items tab, name a causal “Language model”, such as gpt2",
                )
            )

    def _is_causal(self) -> bool:
        first = self.network.logits(torch.tensor([[5, 6, 7], [5, 8, 9]], device=device()))[:, 0]
        return torch.allclose(first[0], first[1], atol=self.network.tolerance)

    def encode(self, prompt: str) -> Tokens:
        tokens = self.tokenizer(prompt).input_ids
        if tokens[-1:] == [self.tokenizer.eos_token_id]:  # Some tokenizers close every text.
            tokens.pop()
        if not 0 < len(tokens) <= self.network.limit - LONGEST_WORD:
            raise Unreadable(f"its prompt is {len(tokens):,} tokens, which the model cannot take")
        return tuple(tokens)

    def knows(self, word: str) -> bool:
        return 0 < len(self._spelled([word])[0]) <= LONGEST_WORD

    def continuations(self, words: Sequence[str]) -> list[Tokens]:
        """Each word's tokens as they are after another word, whatever the tokenizer's kind."""
        found = self._spelled(words)
        for word, tokens in zip(words, found, strict=True):
            if not 0 < len(tokens) <= LONGEST_WORD:
                raise UserError(f"{quote(word)} is not a word of 1 to {LONGEST_WORD} tokens")
        return found

    def _spelled(self, words: Sequence[str]) -> list[Tokens]:
        if new := [word for word in words if word not in self._words]:
            texts = ["is", *(f"is {word}" for word in new)]
            before, *whole = self.tokenizer(texts, add_special_tokens=False).input_ids
            self._words |= zip(new, (tuple(each[len(before) :]) for each in whole), strict=True)
        return [self._words[word] for word in words]

    def log_probabilities(self, prompt: str, words: Sequence[str]) -> Tensor:
        """For each word, the summed log probability of all its tokens."""
        start = self.encode(prompt)
        return self.likelihoods([(start, word) for word in self.continuations(words)])

    def likelihoods(self, pairs: Sequence[tuple[Tokens, Tokens]], shared: Tokens = ()) -> Tensor:
        """The log probability of each pair's second part after its first.

        `shared` begins all the pairs of later calls too, so that it is worth remembering.
        """
        if not pairs:
            return torch.zeros(0, dtype=torch.float64, device=device())
        prompts = list({prompt for prompt, _ in pairs})
        start = common_start([*prompts, shared] if shared else prompts)
        if not start:
            return torch.cat([self.likelihoods([pair]) for pair in pairs])
        following: dict[Tokens, list[tuple[int, int]]] = defaultdict(list)
        for place, (prompt, tokens) in enumerate(pairs):
            for length, token in enumerate(tokens):
                following[prompt[len(start) :] + tokens[:length]].append((place, token))
        totals = torch.zeros(len(pairs), dtype=torch.float64)
        for endings, logits in self.trees.logits(start, list(following)):
            wanted = [(row, *pair) for row, end in enumerate(endings) for pair in following[end]]
            rows, places, tokens = torch.tensor(wanted).T
            # A log softmax, in place: a second table of this size is slow to allocate.
            values = logits.sub_(logits.amax(dim=-1, keepdim=True))[rows, tokens]
            values -= logits.exp_().sum(dim=-1).log()[rows]
            totals.index_add_(0, places, values.double().cpu())
        return totals.to(device())


def likeliest(
    likelihoods: Callable[[list[Tokens]], Tensor], spelled: Mapping[str, Tokens], count: int
) -> dict[str, float]:
    """The `count` likeliest words with their log probabilities, without scoring every word.

    No word is likelier than its first tokens, so words get a further one only while they may win.
    """
    known = dict.fromkeys(spelled, 0)  # How many of a word's tokens its value covers.
    values = dict.fromkeys(spelled, 0.0)
    while True:
        best = sorted(values, key=lambda word: -values[word])
        starts = {
            word: spelled[word][: known[word]] for word in best if spelled[word][known[word] :]
        }
        if not starts.keys() & best[:count]:
            return {word: values[word] for word in best[:count]}
        chosen = set(list(dict.fromkeys(starts.values()))[:EXTENDED_AT_ONCE])
        known |= {word: known[word] + 1 for word, start in starts.items() if start in chosen}
        words = [word for word, start in starts.items() if start in chosen]
        found = likelihoods([spelled[word][: known[word]] for word in words])
        values |= zip(words, found.tolist(), strict=True)
