"""How likely a causal language model finds each of many words after one prompt.

Words share the prompt and many first tokens. So the prompt and every distinct prefix go through
the model once, as one sequence in which each token sees only the prompt and its own ancestors.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, repeat
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from tropelab.errors import Message, UserError, quote
from tropelab.systems.backends.device import device, in_batches
from tropelab.systems.backends.hub import Checkpoint
from tropelab.systems.metaphor.phrases import Unreadable

Tokens = tuple[int, ...]

PREFIXES_AT_ONCE = 384
SEQUENCES_AT_ONCE = 32
LONGEST_WORD = 64  # Tokens.
SHORTEST_TRIAL = 32  # Tokens.
TOLERANCE = 1e-3

logger = logging.getLogger(__name__)


class LanguageModel:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.tokenizer = checkpoint.load("AutoTokenizer")
        network = checkpoint.load("AutoModelForCausalLM", dtype=torch.float32)
        self.network = network.to(device()).eval().requires_grad_(False)
        self.limit = getattr(network.config, "max_position_embeddings", None) or 2048
        self._words: dict[str, Tokens] = {}
        first = self._forward(torch.tensor([[5, 6, 7], [5, 8, 9]], device=device()))[:, 0]
        if not torch.allclose(first[0], first[1], atol=TOLERANCE):
            problem = f"{quote(checkpoint.label)} reads ahead"
            raise UserError(
                Message(
                    f"{problem}; --lm needs a causal model",
                    f"{problem}; on the Items tab, name a causal “Language model”, such as gpt2",
                )
            )
        self.trees_work = self._passes_trial(SHORTEST_TRIAL)
        self._trials = {SHORTEST_TRIAL: self.trees_work}

    def encode(self, prompt: str) -> Tokens:
        tokens = self.tokenizer(prompt).input_ids
        if tokens[-1:] == [self.tokenizer.eos_token_id]:  # Some tokenizers close every text.
            tokens.pop()
        if not 0 < len(tokens) <= self.limit - LONGEST_WORD:
            raise Unreadable(f"its prompt is {len(tokens):,} tokens, which the model cannot take")
        return tuple(tokens)

    def continuations(self, words: Sequence[str]) -> list[Tokens]:
        """Each word's tokens as they are after another word, whatever the tokenizer's kind."""
        if new := [word for word in words if word not in self._words]:
            texts = ["is", *(f"is {word}" for word in new)]
            before, *whole = self.tokenizer(texts, add_special_tokens=False).input_ids
            for word, tokens in zip(new, whole, strict=True):
                if not 0 < len(tokens) - len(before) <= LONGEST_WORD:
                    raise UserError(f"{quote(word)} is not a word of 1 to {LONGEST_WORD} tokens")
                self._words[word] = tuple(tokens[len(before) :])
        return [self._words[word] for word in words]

    def log_probabilities(self, prompt: str, words: Sequence[str]) -> Tensor:
        """For each word, the summed log probability of all its tokens."""
        following: dict[Tokens, list[tuple[int, int]]] = defaultdict(list)
        for place, tokens in enumerate(self.continuations(words)):
            for length, token in enumerate(tokens):
                following[tokens[:length]].append((place, token))
        start = self.encode(prompt)
        as_tree = self._takes_tree(len(start) + max(map(len, following), default=0))

        def score(prefixes: Sequence[Tokens]) -> list[tuple[int, float]]:
            logits = self._tree(start, prefixes) if as_tree else self._separately(start, prefixes)
            wanted = [(row, *pair) for row, p in enumerate(prefixes) for pair in following[p]]
            rows, places, tokens = map(list, zip(*wanted, strict=True))
            values = logits[rows, tokens] - logits.logsumexp(dim=-1)[rows]
            return list(zip(places, values.tolist(), strict=True))

        totals = [0.0] * len(words)
        size = PREFIXES_AT_ONCE if as_tree else SEQUENCES_AT_ONCE
        for place, value in chain(*in_batches(score, sorted(following), size)):
            totals[place] += value
        return torch.tensor(totals, dtype=torch.float64, device=device())

    def _takes_tree(self, depth: int) -> bool:
        """Local attention goes wrong only past its window, so longer texts get trials too."""
        length = SHORTEST_TRIAL
        while self._trials[length] and length < depth:
            length *= 2
            if length not in self._trials:
                self._trials[length] = self._passes_trial(min(length, self.limit))
        return self._trials[length]

    def _passes_trial(self, depth: int) -> bool:
        """Whether a fixed tree, `depth` tokens deep and as wide as any, scores as plain text does.

        Recurrence, convolutions, ALiBi and local attention ignore or refuse our mask and positions.
        """
        start = tuple(5 + place % 100 for place in range(depth - 2))
        stems = range(5, 5 + (PREFIXES_AT_ONCE + LONGEST_WORD) // 3 + 1)
        branches = [(stem, *twig) for stem in stems for twig in ((), (5,), (6,))]
        prefixes: list[Tokens] = [(), *branches]
        checked = [0, -3, -2, -1]  # Every other branch would disturb the last.
        try:
            plain = torch.cat([self._separately(start, [prefixes[row]]) for row in checked])
            logits = self._tree(start, prefixes)[checked]
            passes = bool((logits.log_softmax(-1) - plain.log_softmax(-1)).abs().max() < TOLERANCE)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError, TypeError, IndexError):
            passes = False
        if not passes:
            logger.info(
                "%s takes one sequence for each word%s, which is slower",
                self.checkpoint.label,
                " after a long prompt" if depth > SHORTEST_TRIAL else "",
            )
        return passes

    def _tree(self, start: Tokens, prefixes: Sequence[Tokens]) -> Tensor:
        nodes = sorted({prefix[:n] for prefix in prefixes for n in range(1, len(prefix) + 1)})
        places = {node: place for place, node in enumerate([(), *nodes], len(start) - 1)}
        sees = torch.ones(len(start) + len(nodes), len(start) + len(nodes), dtype=torch.bool).tril()
        sees[len(start) :, len(start) :] = False
        for node in nodes:
            sees[places[node], [places[node[:n]] for n in range(1, len(node) + 1)]] = True
        mask = torch.zeros(sees.shape).masked_fill(~sees, torch.finfo(torch.float32).min)
        positions = [*range(len(start)), *(len(start) - 1 + len(node) for node in nodes)]
        return self._forward(
            torch.tensor([[*start, *(node[-1] for node in nodes)]], device=device()),
            attention_mask=mask[None, None].to(device()),
            position_ids=torch.tensor([positions], device=device()),
            logits_to_keep=torch.tensor([places[prefix] for prefix in prefixes], device=device()),
        )[0]

    def _separately(self, start: Tokens, prefixes: Sequence[Tokens]) -> Tensor:
        # In a causal model, what fills up a short row on the right affects nothing before it.
        width = max(map(len, prefixes))
        rows = [[*start, *prefix, *repeat(start[-1], width - len(prefix))] for prefix in prefixes]
        logits = self._forward(torch.tensor(rows, device=device()))
        return logits[list(range(len(rows))), [len(start) - 1 + len(p) for p in prefixes]]

    def _forward(self, tokens: Tensor, **arguments: Tensor) -> Tensor:
        return self.network(input_ids=tokens, use_cache=False, **arguments).logits


_in_use: WeakValueDictionary[Checkpoint, LanguageModel] = WeakValueDictionary()


def load_language_model(checkpoint: Checkpoint) -> LanguageModel:
    """Models that name the same checkpoint share its weights."""
    return _in_use.get(checkpoint) or _in_use.setdefault(checkpoint, LanguageModel(checkpoint))
