"""The speed of `chat`, `judge` and `consensus`. CHAT names the model for the first two."""

import csv
import os
import random
import statistics

import torch
import transformers

from benchmarks.common import run_parts, side_by_side, timed
from benchmarks.models import phrases
from tropelab import api
from tropelab.systems.assistants.base import Chat
from tropelab.systems.backends.device import device, device_name

CHAT = os.environ.get("CHAT", "HuggingFaceTB/SmolLM2-135M-Instruct")
MAX_TOKENS = 64
BATCH = 16


def outputs(data):
    with (data / "rankme" / "candidates.csv").open(encoding="utf-8") as file:
        return [(row["item"], row["candidate"]) for row in csv.DictReader(file)]


def mixed_prompts(data, count):
    """From a few words to several sentences, and with short and long replies."""
    dice, texts, metaphors = random.Random(0), [text for _, text in outputs(data)], phrases(data)
    kinds = [
        lambda: f'What does the metaphor "{dice.choice(metaphors)}" mean?',
        lambda: f'Give one adjective for "{dice.choice(metaphors)}".',
        lambda: f"Say this in other words: {dice.choice(texts)}",
        lambda: f"Which of these is cheapest? {' '.join(dice.sample(texts, dice.randint(2, 6)))}",
    ]
    found = {}
    while len(found) < count:
        found[dice.choice(kinds)()] = None
    return list(found)


def chat(data):
    prompts = mixed_prompts(data, 200)
    model = api.load_model("chat", lm=CHAT, max_tokens=MAX_TOKENS)
    chats = [Chat(prompt) for prompt in prompts]
    model.assistant.replies(sorted(chats, key=lambda chat: len(chat.user))[::25], MAX_TOKENS, 0)
    model.counts.clear()  # That had the trials of a model's first use.
    ours, replies = timed(lambda: model.assistant.replies(chats, MAX_TOKENS, 0), 1)
    # By default it would take the checkpoint's bfloat16, which is slower on most CPUs.
    peer = transformers.pipeline("text-generation", CHAT, dtype=torch.float32, device=device())
    settings = {"max_new_tokens": MAX_TOKENS, "do_sample": False}
    theirs, expected = timed(lambda: peer([chat.messages() for chat in chats], **settings), 1)
    side_by_side(f"{len(prompts)} prompts on {device_name()}", ours, "pipeline", theirs)
    same = sum(
        reply.text.strip() == other[0]["generated_text"][-1]["content"].strip()
        for reply, other in zip(replies, expected, strict=True)
    )
    print(f"  {same} replies are the same; {dict(model.counts)}")


def judge(data):
    dice, rows = random.Random(0), outputs(data)
    texts = sorted({text for _, text in rows})
    items = sorted({item for item, _ in rows})
    pairs = [(api.ItemRow(item), text) for item in items for text in dice.sample(texts, 10)]
    model = api.load_model(
        "judge",
        lm=CHAT,
        question="Does the text give all the useful information from the item?",
        guidance="Do not judge grammar or style. A text that lacks a fact is less informative.",
        points=6,
    )
    list(model.score(pairs[-1:]))  # The trials of a model's first use.
    ours, scores = timed(lambda: [each.value for each in model.score(pairs)], 1)

    tokenizer = transformers.AutoTokenizer.from_pretrained(CHAT, padding_side="left")
    network = transformers.AutoModelForCausalLM.from_pretrained(CHAT, dtype=torch.float32)
    answers = model.assistant.spelled(model.digits)
    prompts = [[*model.assistant.encode(model.chat_for(*pair)), *answers[0][:-1]] for pair in pairs]

    @torch.no_grad()
    def plainly(start):
        batch = tokenizer.pad({"input_ids": prompts[start : start + BATCH]}, return_tensors="pt")
        batch["position_ids"] = (batch["attention_mask"].cumsum(1) - 1).clamp(min=0)
        logits = network.to(device())(**batch.to(device()), logits_to_keep=1).logits[:, -1]
        odds = logits[:, [answer[-1] for answer in answers]].softmax(-1).cpu()
        return (odds @ torch.tensor(model.values)).tolist()

    theirs, expected = timed(
        lambda: [v for n in range(0, len(pairs), BATCH) for v in plainly(n)], 1
    )
    side_by_side(f"{len(pairs):,} candidates on {device_name()}", ours, "plain batches", theirs)
    gap = max(abs(a - b) for a, b in zip(scores, expected, strict=True))
    print(f"  largest difference: {gap:.0e}")


def consensus(data):
    model, some = api.load_model("consensus"), random.Random(0).sample(phrases(data), 31)
    seconds = [timed(lambda each=each: api.interpret(model, each), 1)[0] for each in some[:15]]
    print(f"  one phrase: {statistics.median(seconds):.1f} s, and at most {max(seconds):.1f} s")
    print(f"  16 together: {timed(lambda: api.interpret(model, some[15:]), 1)[0] / 16:.1f} s each")


if __name__ == "__main__":
    run_parts(__doc__, [chat, judge, consensus], data=True)
