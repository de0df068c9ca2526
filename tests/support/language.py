"""A language model's probabilities for a few words, from Tropelab and without it."""

import math
from collections import defaultdict

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tropelab import api

WORDS = [
    "busy",
    "small",
    "industrious",
    "industrial",
    "hard",
    "hard-working",
    "unyieldingly",
    "naïf",
]
PROMPT = "Workers are ants. This means that workers are"


def plainly(name):
    """Whole sequences, with no mask or padding, and with nothing but transformers."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.no_grad()
    def shares(prompt, words=WORDS, ending=""):
        first, by_length, totals = len(tokenizer(prompt).input_ids), defaultdict(dict), {}
        for word in words:
            tokens = tokenizer(f"{prompt} {word}{ending}").input_ids
            by_length[len(tokens)][word] = tokens
        for length, rows in by_length.items():
            batch = network(torch.tensor(list(rows.values()))).logits
            for (word, tokens), logits in zip(rows.items(), batch, strict=True):
                steps = range(first, length)
                totals[word] = sum(logits[at - 1].log_softmax(0)[tokens[at]] for at in steps)
        return torch.stack([totals[word] for word in words]).double().softmax(dim=0).numpy()

    return shares


def logs(model, phrase):
    (reading,) = api.interpret(model, phrase, top=100)
    found = {best.word: math.log(best.score) for best in reading.candidates}
    return [found[word] for word in WORDS]
