"""A hub model that runs here: a causal one through its chat template, or an encoder-decoder."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

import torch
from jinja2 import TemplateError
from torch import Tensor

from tropelab.errors import UserError, quote
from tropelab.systems.assistants.base import Assistant, Chat, Flaw, Reply
from tropelab.systems.backends.device import device, device_name, in_batches
from tropelab.systems.backends.hub import Checkpoint
from tropelab.systems.backends.language import LanguageModel, likeliest
from tropelab.systems.backends.network import CAUSAL, ENCODER_DECODER, Network, load_network
from tropelab.systems.backends.tree import Tokens
from tropelab.systems.backends.writing import CausalRows, DecoderRows, Rows, padded, written
from tropelab.systems.base import Candidate, Unreadable

ANSWER_ROOM = 16  # Tokens that a prompt must leave for a word or a number.
ROWS_AT_ONCE = 32


def load_assistant(name: str, precision: str) -> Local:
    checkpoint = Checkpoint.find(name)
    if checkpoint.load("AutoConfig").is_encoder_decoder:
        return EncoderDecoder(load_network(checkpoint, ENCODER_DECODER, precision))
    if not checkpoint.load("AutoTokenizer").chat_template:
        raise UserError(
            f"{quote(checkpoint.label)} has no chat template; name an instruction-tuned model"
        )
    return Causal(load_network(checkpoint, CAUSAL, precision))


class Local(Assistant):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.tokenizer, self.device = network, network.tokenizer, device_name()
        self.provenance |= network.provenance("lm")
        added = self.tokenizer.added_tokens_decoder.values()
        # Systems write <unk> too, and it controls nothing.
        self.controls = {token.content for token in added if token.special} - {"<unk>"}

    @abstractmethod
    def encode(self, chat: Chat) -> Tokens: ...

    @abstractmethod
    def rows(self, max_tokens: int, prompts: Sequence[Tokens]) -> Rows:
        """The start of a reply to each."""

    @abstractmethod
    def spelled(self, answers: Sequence[str]) -> list[Tokens]:
        """Each answer's tokens."""

    @abstractmethod
    def likelihoods(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
        """The log probability of each pair's answer after its prompt."""

    def replies(
        self, chats: Sequence[Chat], max_tokens: int, temperature: float
    ) -> list[Reply | Unreadable]:
        def write(prompts: dict[Chat, Tokens]) -> list[Reply]:
            seeded = [(tokens, chat.seed) for chat, tokens in prompts.items()]
            found = written(partial(self.rows, max_tokens), seeded, max_tokens, temperature)
            self.counts["prompt tokens"] += sum(map(len, prompts.values()))
            self.counts["reply tokens"] += sum(len(tokens) for tokens, _ in found)
            decode = partial(self.tokenizer.decode, skip_special_tokens=True)
            return [Reply(decode(t), None if is_whole else Flaw.CUT_OFF) for t, is_whole in found]

        is_apart = self.network.module.config.is_encoder_decoder
        return self._each(chats, 0 if is_apart else max_tokens, write)

    def odds(self, chats: Sequence[Chat], digits: Sequence[str]) -> list[list[float] | Unreadable]:
        def weigh(prompts: dict[Chat, Tokens]) -> list[list[float]]:
            answers = self.spelled(digits)
            pairs = [(prompt, answer) for prompt in prompts.values() for answer in answers]
            self.counts["prompt tokens"] += sum(map(len, prompts.values()))
            return self.likelihoods(pairs).exp().view(-1, len(digits)).tolist()

        return self._each(chats, ANSWER_ROOM, weigh)

    def best_words(
        self, chats: Sequence[Chat], words: Sequence[str], count: int
    ) -> list[list[Candidate] | Unreadable]:
        spelled = dict(zip(words, self.spelled(words), strict=True))

        def best(prompt: Tokens) -> list[Candidate]:
            found = likeliest(
                lambda ends: self.likelihoods([(prompt, e) for e in ends]), spelled, count
            )
            return [Candidate(word, math.exp(value)) for word, value in found.items()]

        return self._each(chats, ANSWER_ROOM, lambda prompts: list(map(best, prompts.values())))

    def _each[R](
        self, chats: Sequence[Chat], room: int, work: Callable[[dict[Chat, Tokens]], list[R]]
    ) -> list[R | Unreadable]:
        """Hands `work` the distinct chats that the model can take, with their tokens."""
        found: dict[Chat, R | Unreadable] = {}
        prompts = {}
        for chat in dict.fromkeys(chats):
            try:
                prompts[chat] = self._checked(chat, room)
            except Unreadable as problem:
                found[chat] = problem
        if prompts:
            found |= zip(prompts, work(prompts), strict=True)
        return [found[chat] for chat in chats]

    def _checked(self, chat: Chat, room: int) -> Tokens:
        for control in self.controls:
            if control in f"{chat.system}\n{chat.user}\n{chat.begun}":
                raise Unreadable(f"its prompt has {quote(control)}, which would steer the model")
        tokens = self.encode(chat)
        if len(tokens) + room > self.network.limit:
            raise Unreadable(
                f"its prompt is {len(tokens):,} tokens, and the model takes "
                f"{max(self.network.limit - room, 0):,} before a reply of this length"
            )
        if self.tokenizer.unk_token_id in tokens:
            for word in re.findall(r"\w+", f"{chat.system} {chat.user}"):
                letters = self.tokenizer(list(word), add_special_tokens=False).input_ids
                if all(self.tokenizer.unk_token_id in each for each in letters):
                    raise Unreadable(f"the model knows none of the letters of {quote(word)}")
        return tokens


class Causal(Local):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.language = LanguageModel(network)

    def encode(self, chat: Chat) -> Tokens:
        try:
            text = self.tokenizer.apply_chat_template(
                chat.messages(), tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:  # Such as one that allows no system message.
            raise UserError(f"the model's chat template refuses the prompt: {error}") from error
        return tuple(self.tokenizer(text + chat.begun, add_special_tokens=False).input_ids)

    def rows(self, max_tokens: int, prompts: Sequence[Tokens]) -> Rows:
        longest = max(map(len, prompts)) + max_tokens
        allows_gaps = len(prompts) > 1 and self.language.trees.takes_tree(longest)
        return CausalRows(self.network, allows_gaps, prompts)

    def spelled(self, answers: Sequence[str]) -> list[Tokens]:
        return self.language.continuations(answers)

    def likelihoods(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
        return self.language.likelihoods(pairs)


class EncoderDecoder(Local):
    """It reads a system message and a begun reply as parts of its one prompt."""

    def encode(self, chat: Chat) -> Tokens:
        text = "\n\n".join(filter(None, (chat.system, chat.user, chat.begun)))
        return tuple(self.tokenizer(text).input_ids)

    def rows(self, max_tokens: int, prompts: Sequence[Tokens]) -> Rows:
        return DecoderRows(self.network, prompts)

    def spelled(self, answers: Sequence[str]) -> list[Tokens]:
        return list(map(tuple, self.tokenizer(list(answers), add_special_tokens=False).input_ids))

    def likelihoods(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
        # Answers that differ only in their last token share a row.
        rows: dict[tuple[Tokens, Tokens], list[int]] = {}
        for prompt, answer in sorted(pairs, key=lambda pair: (len(pair[0]), pair)):
            rows.setdefault((prompt, answer[:-1]), []).append(answer[-1])
        found = dict(chain(*in_batches(partial(self._decoded, rows), list(rows), ROWS_AT_ONCE)))
        return torch.tensor([found[pair] for pair in pairs], dtype=torch.float64)

    def _decoded(self, lasts: dict, rows: Sequence[tuple[Tokens, Tokens]]) -> list[tuple]:
        module, prompts = self.network.module, list(dict.fromkeys(prompt for prompt, _ in rows))
        tokens, mask = padded(prompts)
        states = module.get_encoder()(input_ids=tokens, attention_mask=mask).last_hidden_state
        own = torch.tensor([prompts.index(prompt) for prompt, _ in rows], device=device())
        first = module.generation_config.decoder_start_token_id
        logs = (
            module(
                encoder_outputs=(states[own],),
                attention_mask=mask[own],
                decoder_input_ids=padded([(first, *start) for _, start in rows])[0],
                use_cache=False,
            )
            .logits.float()
            .log_softmax(dim=-1)
            .cpu()
        )
        found = []
        for (prompt, start), steps in zip(rows, logs, strict=True):
            so_far = steps[range(len(start)), start].sum()
            values = (so_far + steps[len(start), lasts[prompt, start]]).tolist()
            ends = zip(lasts[prompt, start], values, strict=True)
            found += [((prompt, (*start, last)), value) for last, value in ends]
        return found
