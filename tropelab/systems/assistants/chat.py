"""An instruction-tuned model's replies to a prompt about each item."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

from tropelab.errors import quote
from tropelab.systems.assistants.asking import Asking
from tropelab.systems.assistants.base import Chat, Flaw, Reply
from tropelab.systems.base import Candidate, Reading, Unreadable
from tropelab.systems.catalog.chat import ChatOptions
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.lexicon import chosen_lexicon, describe
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.tables.items import ItemRow

# How English-speaking assistants begin to decline. "I can't come tonight" is no refusal.
REFUSAL = re.compile(
    r"\W*((I am|I['’]m) (\w+ )?sorry|sorry|I apologi[sz]e|unfortunately)?\W*(but )?"
    r"(as an AI[^,.]*, )?I( cannot| can['’]t| won['’]t| will not|( am|['’]m) (unable|not able) to) "
    r"(assist|comply|fulfil|provide|generate|answer|help (you )?with)",
    re.IGNORECASE,
)
THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
ITEMS_AT_ONCE = 256
ASKING = 'What does the metaphor "{item}" mean? Answer with one adjective.'
BEGUN = "It means that {topic} {is}"
LISTING = (
    'What does the metaphor "{item}" say about {topic}? Answer with ten single adjectives between '
    "commas, the best first, and nothing else."
)


class Writer(Asking):
    options: ChatOptions

    def __init__(self, options: ChatOptions) -> None:
        super().__init__(options)
        self.record("reply_start", "max_tokens", "temperature", "seed", "keep_refusals")

    def propose(self, items: Sequence[ItemRow], top: int) -> Iterator[Reading]:
        """A greedy model has one reply, and a sampling one is asked `top` times."""
        options = self.options
        tries = top if options.temperature else 1
        for some in batched(items, ITEMS_AT_ONCE):
            chats = [self._chat(item, number) for item in some for number in range(tries)]
            replies = self.asked(
                lambda ok: self.assistant.replies(ok, options.max_tokens, options.temperature),
                chats,
            )
            for place, item in enumerate(some):
                yield self._reading(item, replies[place * tries : (place + 1) * tries])

    def _chat(self, item: ItemRow, number: int) -> Chat | Unreadable:
        chat = self.chat_about(item, self.options.prompt or "{item}", self.options.reply_start)
        if isinstance(chat, Unreadable) or not self.options.temperature:
            return chat
        inputs = repr((self.options.seed, number, item.text, chat.user))
        seed = int.from_bytes(hashlib.sha256(inputs.encode()).digest()[:4]) % (2**31 - 1) + 1
        return replace(chat, seed=seed)

    def _reading(self, item: ItemRow, replies: Sequence[Reply | Unreadable]) -> Reading:
        texts, problem = [], ""
        for reply in replies:
            if isinstance(reply, Unreadable):
                problem = str(reply)
                continue
            text = THINKING.sub("", reply.text).replace("\0", "").strip()
            if not (flaw := self._flaw(text, reply.flaw)):
                texts.append(text)
                continue
            self.counts[flaw.tally] += 1
            problem = f"its reply was {flaw}"
            if flaw is Flaw.CUT_OFF:
                problem += f" (max_tokens is {self.options.max_tokens})"
            if text:
                problem += f": {quote(text)}"
        if not texts:
            return Reading(item.text, problem=problem)
        return Reading(item.text, list(map(Candidate, dict.fromkeys(texts))))

    def _flaw(self, text: str, told: Flaw | None) -> Flaw | None:
        if REFUSAL.match(text) and not self.options.keep_refusals:
            return Flaw.REFUSED
        return told or (None if text else Flaw.EMPTY)


class AdjectiveWriter(Asking):
    """Answers with single adjectives of a lexicon, as the models of metaphor do."""

    options: ChatOptions

    def __init__(self, options: ChatOptions) -> None:
        super().__init__(options)
        lexicon = chosen_lexicon(options.lexicon, options.encoding)
        self.words = tuple(lexicon)
        self.provenance |= describe(lexicon, options.lexicon or "default")
        self.record("adjectives", "reply_start")

    @property
    def unit(self) -> str:
        return "probability"

    def propose(self, items: Sequence[ItemRow], top: int) -> Iterator[Reading]:
        count = top + 2  # The metaphor's own two words may be among them.
        found = self.asked(
            lambda ok: self.assistant.best_words(ok, self.words, count),
            list(map(self._chat, items)),
        )
        for item, best in zip(items, found, strict=True):
            if isinstance(best, Unreadable):
                yield Reading(item.text, problem=str(best))
                continue
            metaphor = Metaphor.read(item.text, item.target, item.source)
            own = metaphor.source.lower(), metaphor.target.lower()
            others = [each for each in best if each.word.lower() not in own][:top]
            yield Reading(item.text, others, "" if others else "no adjective is left for it")

    def _chat(self, item: ItemRow) -> Chat | Unreadable:
        try:
            metaphor = Metaphor.read(item.text, item.target, item.source)
        except Unreadable as problem:
            return problem
        noun = prompts.topic(metaphor)
        parts = {"target": metaphor.target, "source": metaphor.source}
        parts |= {"topic": noun.phrase, "is": noun.verb}
        prompt, begun = self.options.prompt, self.options.reply_start
        if self.options.hosted:
            return self.chat_about(item, prompt or LISTING, "", parts)
        return self.chat_about(item, prompt or ASKING, begun or BEGUN, parts)
