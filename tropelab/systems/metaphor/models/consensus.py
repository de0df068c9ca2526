"""Gathers a few adjectives from three sources, and ranks them by a weighted sum of five scores.

The scores are a language model's log probability of the word as the metaphor's reading, the same
with no metaphor, its log-odds of "yes" when asked whether the word is relevant, and the word's
cosines to the phrase and to the source, in hundredths. The last has a negative weight, against
literal synonyms.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import torch
from torch import Tensor

from tropelab.systems.backends.device import device
from tropelab.systems.backends.hub import Checkpoint
from tropelab.systems.backends.language import LONGEST_WORD, LanguageModel
from tropelab.systems.backends.network import CAUSAL, load_network
from tropelab.systems.backends.tree import Tokens
from tropelab.systems.catalog.consensus import ConsensusOptions
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.lexicon import chosen_lexicon, describe
from tropelab.systems.metaphor.models.l1 import L1
from tropelab.systems.metaphor.phrases import Metaphor, bare
from tropelab.systems.metaphor.ranker import Scorer, Scores
from tropelab.systems.metaphor.space import VectorModel
from tropelab.systems.metaphor.words import Words

# The examples are model-written, and none is among the metaphors that the weights were fitted to.
READINGS = """\
What each metaphor means, in one literal adjective:

"icy stare": the stare is hostile
"time is a thief": the time is relentless
"sweet victory": the victory is satisfying
"my teacher is a rock": the teacher is dependable
"shaky theory": the theory is doubtful
"""
NO_METAPHOR = '"metaphor": the thing is'
VERDICTS = "Is the adjective relevant to what the metaphor means?\n\n" + "".join(
    f"Metaphor: {metaphor}\n{word}: {verdict}\n"
    for metaphor, word, verdict in [
        ("icy stare", "unfriendly", "yes"),
        ("icy stare", "slippery", "no"),
        ("time is a thief", "wooden", "no"),
        ("time is a thief", "relentless", "yes"),
        ("shaky theory", "scientific", "no"),
        ("sweet victory", "pleasant", "yes"),
        ("sweet victory", "sugary", "no"),
        ("shaky theory", "doubtful", "yes"),
    ]
)
GATHERED = 7, 5, 2  # From each source. Every word costs a few tokens of the language model.
SHORTEST_STEM, LONGEST_ENDING = 4, 3
WEIGHTS = tuple(
    f"{name}_weight" for name in ("reading", "commonness", "verdict", "similarity", "source")
)


class Consensus(VectorModel):
    options: ConsensusOptions
    probabilistic = False
    batch_size = 8
    tunable = WEIGHTS

    def __init__(self, options: ConsensusOptions) -> None:
        super().__init__(options)
        self.listener = L1(options)
        network = load_network(Checkpoint.find(options.lm), CAUSAL, options.precision)
        self.language = LanguageModel(network)
        lexicon = chosen_lexicon(options.lexicon, options.encoding)
        self.words = [word for word in lexicon if self.knows(word)]
        self.provenance |= self.listener.provenance | network.provenance("lm")
        self.provenance |= describe(
            {w: lexicon[w] for w in self.words}, options.lexicon or "default"
        )
        self.firsts = [tokens[:1] for tokens in self.language.continuations(self.words)]
        sharing = Counter(self.firsts)
        self.shares = -torch.tensor(
            [sharing[first] for first in self.firsts], device=device()
        ).log()
        self.commonness = self._after(READINGS, [(NO_METAPHOR, first) for first in self.firsts])
        # So that no phrase waits for the examples, or for a trial of a tree of its depth.
        self._after(VERDICTS, [("Metaphor:", self.firsts[0])])
        self.language.trees.takes_tree(len(self.language.encode(VERDICTS)) + LONGEST_WORD)

    @property
    def unit(self) -> str:
        return "score"

    def knows(self, word: str) -> bool:
        return super().knows(word) and self.language.knows(word)

    def check(self, metaphor: Metaphor) -> None:
        self.listener.check(metaphor)
        self.language.encode(VERDICTS + _reading(metaphor))

    def choices(self, metaphors: Sequence[Metaphor]) -> Words:
        """The language model's likeliest words, the whole lexicon's that the metaphor makes
        likelier, and the listener's. One pass gives every word's first token, whose probability is
        here shared equally among its words."""
        asked = [(prompt, first) for prompt in map(_reading, metaphors) for first in self.firsts]
        likely = self._after(READINGS, asked).view(len(metaphors), -1) + self.shares
        raised = self.options.reading_weight * likely
        raised += self.options.commonness_weight * self.commonness
        heard = self.listener.rank(self.options.projections, metaphors)
        rows = []
        for metaphor, reading, *values in zip(metaphors, heard, likely, raised, strict=True):
            orders = (each.argsort(descending=True, stable=True).tolist() for each in values)
            sources = [[self.words[place] for place in order] for order in orders]
            sources.append([best.word for best in reading.candidates if (best.shift or 0) > 0])
            row: list[str] = []
            for words, count in zip(sources, GATHERED, strict=True):
                new = (w for w in words if w not in row and not _echoes(w, metaphor))
                row += list(islice(filter(self.knows, new), count))
            rows.append(row)
        return Words.of(rows)

    def prepare(self, metaphors: Sequence[Metaphor], words: Words) -> Scorer:
        present = words.index >= 0
        pairs = [
            (metaphors[row], words.vocabulary[words.index[row, place]])
            for row, place in present.nonzero().tolist()
        ]
        spelled = self.language.continuations([word for _, word in pairs])
        readings = [(_reading(m), tokens) for (m, _), tokens in zip(pairs, spelled, strict=True)]
        plain = [(NO_METAPHOR, tokens) for tokens in spelled]
        reading, commonness = self._after(READINGS, readings + plain).view(2, -1)
        answers = self.language.continuations(["yes", "no"])
        verdicts = [(f"Metaphor: {bare(m.text)}\n{w}:", each) for m, w in pairs for each in answers]
        yes, no = self._after(VERDICTS, verdicts).view(-1, 2).T
        table = torch.zeros(present.shape, dtype=torch.float64, device=device())
        terms = [table.masked_scatter(present, each) for each in (reading, commonness, yes - no)]
        terms += [100 * self.cosines(at(metaphors), words) for at in (self.means, self.sources)]
        named = dict(zip(WEIGHTS, terms, strict=True))
        return lambda **weights: Scores(sum((weights[name] * named[name] for name in named), table))

    def _after(self, examples: str, pairs: Sequence[tuple[str, Tokens]]) -> Tensor:
        encoded = {text: self.language.encode(examples + text) for text in dict(pairs)}
        asked = [(encoded[text], tokens) for text, tokens in pairs]
        return self.language.likelihoods(asked, shared=self.language.encode(examples))


def _reading(metaphor: Metaphor) -> str:
    topic = prompts.topic(metaphor)
    return f'"{bare(metaphor.text)}": {topic.phrase} {topic.verb}'


def _echoes(word: str, metaphor: Metaphor) -> bool:
    """A heavy silence is not explained by "silent", nor a voice of velvet by "velvety"."""
    word = word.lower()
    for own in f"{metaphor.source} {metaphor.target}".lower().split():
        stem = own[: max(len(own) - LONGEST_ENDING, SHORTEST_STEM)]
        if word == own or (len(own) > SHORTEST_STEM and word.startswith(stem)):
            return True
    return False
