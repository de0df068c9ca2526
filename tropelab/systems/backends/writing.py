"""Generates text for many prompts at once. A reply does not depend on what is beside it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, repeat

import torch
from torch import Tensor
from torch.nn.functional import pad

from tropelab.sequences import common_start
from tropelab.systems.backends.device import device, in_batches
from tropelab.systems.backends.network import Network
from tropelab.systems.backends.tree import Tokens

Seeded = tuple[Tokens, int]

PROMPTS_AT_ONCE = 64


def written(
    begin: Callable[[list[Tokens]], Rows],
    prompts: Sequence[Seeded],
    max_tokens: int,
    temperature: float,
) -> list[tuple[Tokens, bool]]:
    """Each reply's tokens, and whether the model ended it."""
    alike = sorted(prompts, key=lambda prompt: -len(prompt[0]))
    batches = in_batches(partial(_batch, begin, max_tokens, temperature), alike, PROMPTS_AT_ONCE)
    found = dict(zip(alike, chain(*batches), strict=True))
    return [found[prompt] for prompt in prompts]


def _batch(
    begin: Callable, max_tokens: int, temperature: float, prompts: Sequence[Seeded]
) -> list[tuple[Tokens, bool]]:
    """transformers' own loop keeps ended replies in the batch, and has one seed for all."""
    rows: Rows = begin([tokens for tokens, _ in prompts])
    ends = rows.network.module.generation_config.eos_token_id
    ends = {rows.network.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
    dice = [torch.Generator().manual_seed(seed) for _, seed in prompts]
    replies: list[list[int]] = [[] for _ in prompts]
    going = list(range(len(prompts)))
    for _ in range(max_tokens + 1):  # The last step may be the end.
        logits = rows.logits()
        if temperature:  # Adding Gumbel noise and taking the greatest is sampling.
            waits = [torch.empty(logits.shape[1]).exponential_(generator=dice[n]) for n in going]
            logits = logits - temperature * torch.stack(waits).to(device()).log()
        chosen = logits.argmax(dim=-1).tolist()
        kept = [place for place, token in enumerate(chosen) if token not in ends]
        for place in kept:
            replies[going[place]].append(chosen[place])
        if not (going := [going[place] for place in kept]):
            break
        rows.extend(kept, [chosen[place] for place in kept])
    return [(tuple(reply[:max_tokens]), n not in going) for n, reply in enumerate(replies)]


class Rows(ABC):
    """Texts that grow by a token at each step. The model has seen all but `tokens`."""

    def __init__(self, network: Network, tokens: Tensor, mask: Tensor) -> None:
        self.network, self.tokens, self.mask = network, tokens, mask
        self.cache = network.new_cache()

    @abstractmethod
    def logits(self) -> Tensor:
        """For each row's next token."""

    def extend(self, kept: list[int], tokens: list[int]) -> None:
        if len(kept) < len(self.mask):
            self.keep(torch.tensor(kept, device=device()))
        self.tokens = torch.tensor(tokens, device=device())[:, None]

    def keep(self, rows: Tensor) -> None:
        self.cache.reorder_cache(rows)
        self.mask = self.mask[rows]


class CausalRows(Rows):
    def __init__(self, network: Network, allows_gaps: bool, prompts: Sequence[Tokens]) -> None:
        """If padding may stand within a text, the prompts' common start is run only once."""
        start = common_start([each[:-1] for each in prompts]) if allows_gaps else ()
        tokens, mask = padded([each[len(start) :] for each in prompts], on_left=True)
        super().__init__(network, tokens, pad(mask, (len(start), 0), value=1))
        if start:
            network.logits(padded([start])[0], cache=self.cache, logits_to_keep=1)
            self.cache.reorder_cache(torch.zeros(len(prompts), dtype=torch.long, device=device()))

    def logits(self) -> Tensor:
        positions = (self.mask.cumsum(dim=1) - 1).clamp(min=0)[:, -self.tokens.shape[1] :]
        given = {"attention_mask": self.mask, "position_ids": positions, "logits_to_keep": 1}
        self.mask = pad(self.mask, (0, 1), value=1)
        return self.network.logits(self.tokens, cache=self.cache, **given)[:, -1]


class DecoderRows(Rows):
    def __init__(self, network: Network, prompts: Sequence[Tokens]) -> None:
        tokens, mask = padded(prompts)
        encoder, settings = network.module.get_encoder(), network.module.generation_config
        self.states = encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        first = torch.full((len(prompts), 1), settings.decoder_start_token_id, device=device())
        super().__init__(network, first, mask)

    def keep(self, rows: Tensor) -> None:
        super().keep(rows)
        self.states = self.states[rows]

    def logits(self) -> Tensor:
        given = {"encoder_outputs": (self.states,), "attention_mask": self.mask}
        found = self.network.module(
            decoder_input_ids=self.tokens, cache=self.cache, use_cache=True, **given
        )
        return found.logits[:, -1].float()


def padded(rows: Sequence[Tokens], on_left: bool = False) -> tuple[Tensor, Tensor]:
    """The tokens as a table, and where it has real ones."""
    width = max(map(len, rows))
    gaps = [tuple(repeat(-1, width - len(row))) for row in rows]
    filled = [gap + row if on_left else row + gap for gap, row in zip(gaps, rows, strict=True)]
    table = torch.tensor(filled, device=device())
    return table.clamp(min=0), (table >= 0).long()
