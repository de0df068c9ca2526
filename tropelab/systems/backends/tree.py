"""A causal model's next-token logits after many texts that begin alike.

The texts' distinct prefixes go through the model once, as one sequence in which each token sees
only its own ancestors. Not every architecture allows that, so a trial decides.
"""

import logging
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import repeat
from typing import Any

import torch
from torch import Tensor

from tropelab.sequences import common_start
from tropelab.systems.backends.device import device, in_batches, is_fatal, is_out_of_memory
from tropelab.systems.backends.network import Network

Tokens = tuple[int, ...]

TOKENS_AT_ONCE = 384
SEQUENCES_AT_ONCE = 32
SHORTEST_TRIAL = 32  # Tokens. A longer start is run once and remembered.
MOST_PASTS = 3
TRIAL_STEMS = 150  # With two twigs each, they make a tree as wide as any.

logger = logging.getLogger(__name__)


class Trees:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._trials: dict[int, bool] = {}
        self._pasts: dict[Tokens, Any] = {}

    def logits(
        self, start: Tokens, endings: Sequence[Tokens]
    ) -> Iterator[tuple[Sequence[Tokens], Tensor]]:
        """In batches: some of the endings, and the logits after `start` and each of them."""
        if self.takes_tree(len(start) + max(map(len, endings), default=0)):
            for group in _grouped(sorted(endings)):
                yield from in_batches(lambda e: (e, self._tree(start, e)), group, len(group))
        else:
            alike = sorted(endings, key=len)
            yield from in_batches(
                lambda e: (e, self._separately(start, e)), alike, SEQUENCES_AT_ONCE
            )

    def takes_tree(self, depth: int) -> bool:
        """Local attention goes wrong only past its window, so longer texts get trials too."""
        length = SHORTEST_TRIAL
        while length < depth:
            length *= 2
        return self._passes(SHORTEST_TRIAL) and self._passes(length)

    def _passes(self, length: int) -> bool:
        if length not in self._trials:
            self._trials[length] = self.network.remembered(
                f"tree-{length}", lambda: self._passes_trial(min(length, self.network.limit))
            )
            if not self._trials[length]:
                logger.info(
                    "%s takes one sequence for each text%s, which is slower",
                    self.network.label,
                    " after a long prompt" if length > SHORTEST_TRIAL else "",
                )
        return self._trials[length]

    def _passes_trial(self, depth: int) -> bool:
        """Whether a fixed tree, `depth` tokens deep, scores as plain text does.

        Recurrence, convolutions, ALiBi and local attention ignore or refuse our mask and positions.
        """
        start = tuple(5 + place % 100 for place in range(depth - 2))
        branches = [(5 + stem, *twig) for stem in range(TRIAL_STEMS) for twig in ((), (5,), (6,))]
        last = branches[-1]  # Every other branch would disturb it.
        try:
            plain = self.network.logits(torch.tensor([[*start, *last]], device=device()))[0, -3:]
            logits = self._tree(start, [(), last[:1], last], unasked=branches)
        except (RuntimeError, ValueError, TypeError, IndexError, AttributeError) as error:
            if is_out_of_memory(error) or is_fatal(error):
                raise
            return False
        gap = (logits.log_softmax(-1) - plain.log_softmax(-1)).abs().max()
        return bool(gap < self.network.tolerance)

    def _tree(
        self, start: Tokens, endings: Sequence[Tokens], unasked: Sequence[Tokens] = ()
    ) -> Tensor:
        known = start[:-1] if len(start) > SHORTEST_TRIAL else ()
        stem = start[len(known) :]
        nodes = sorted({end[:n] for end in (*endings, *unasked) for n in range(1, len(end) + 1)})
        places = {node: place for place, node in enumerate([(), *nodes], len(stem) - 1)}
        sees = torch.ones(len(stem) + len(nodes), len(start) + len(nodes), dtype=torch.bool)
        sees = sees.tril(len(known))
        sees[len(stem) :, len(start) :] = _ancestry(nodes)
        dtype = self.network.module.dtype
        mask = torch.zeros(sees.shape, dtype=dtype).masked_fill(~sees, torch.finfo(dtype).min)
        positions = [*range(len(known), len(start)), *(len(start) - 1 + len(n) for n in nodes)]
        return self.network.logits(
            torch.tensor([[*stem, *(node[-1] for node in nodes)]], device=device()),
            attention_mask=mask[None, None].to(device()),
            position_ids=torch.tensor([positions], device=device()),
            logits_to_keep=torch.tensor([places[end] for end in endings], device=device()),
            **({"cache": deepcopy(self._past(known))} if known else {}),
        )[0]

    def _past(self, tokens: Tokens) -> Any:
        """The keys and values after these tokens."""
        if (past := self._pasts.pop(tokens, None)) is None:
            given = torch.tensor([tokens], device=device())
            self.network.logits(given, cache=(past := self.network.new_cache()), logits_to_keep=1)
        self._pasts = dict([*self._pasts.items(), (tokens, past)][-MOST_PASTS:])
        return past

    def _separately(self, start: Tokens, endings: Sequence[Tokens]) -> Tensor:
        # In a causal model, what fills up a short row on the right affects nothing before it.
        width = max(map(len, endings))
        rows = [[*start, *end, *repeat(start[-1], width - len(end))] for end in endings]
        logits = self.network.logits(torch.tensor(rows, device=device()))
        return logits[list(range(len(rows))), [len(start) - 1 + len(end) for end in endings]]


def _grouped(endings: Sequence[Tokens]) -> Iterator[list[Tokens]]:
    """Sorted endings, in runs whose trees have about as many tokens as suit one pass."""
    group: list[Tokens] = []
    size = 0
    for end in endings:
        new = len(end) - len(common_start([*group[-1:], end])) if group else len(end)
        if group and size + new > TOKENS_AT_ONCE:
            yield group
            group, size, new = [], 0, len(end)
        group.append(end)
        size += new
    if group:
        yield group


def _ancestry(nodes: Sequence[Tokens]) -> Tensor:
    """[a, b]: whether b is a or leads to it. In sorted order a node's descendants follow it."""
    ends, open_places = [len(nodes)] * len(nodes), list[int]()
    for place, node in enumerate(nodes):
        while len(open_places) >= len(node):
            ends[open_places.pop()] = place
        open_places.append(place)
    places = torch.arange(len(nodes))
    return (places <= places[:, None]) & (places[:, None] < torch.tensor(ends))
