"""How far two models agree over one feature set, by the measures of Carenini et al. (2023)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from tropelab.errors import UserError
from tropelab.systems.base import Options
from tropelab.systems.metaphor.lexicon import Lexicon, feature_set
from tropelab.systems.metaphor.options import LexiconOptions
from tropelab.systems.metaphor.ranker import Ranker, admit_all
from tropelab.systems.metaphor.words import Words
from tropelab.systems.tuning.fitting import Prepared, cross_validate, fit, split
from tropelab.systems.tuning.results import TOPS, Agreement, Comparison
from tropelab.tables.items import ItemRow

NEVER = -1e4  # A log probability that is 0 in effect, and keeps gradients finite.


class Reference:
    """The values of the model that the other is compared with."""

    def __init__(self, values: Tensor, present: Tensor, probabilistic: bool) -> None:
        self.present, self.probabilistic = present, probabilistic
        self.values = values

    def comparable(self, values: Tensor) -> Tensor:
        return values

    def loss(self, values: Tensor, rows: Tensor) -> Tensor:
        if self.probabilistic:
            return self._divergence(values)[rows].mean()
        return -self._correlation(values, probabilistic=True)[rows].mean()

    def agreement(self, name: str, values: Tensor, probabilistic: bool) -> Agreement:
        ours, theirs = (
            self._logs(v).argsort(descending=True, stable=True) for v in (values, self.values)
        )
        common = {k: (ours[:, :k, None] == theirs[:, None, :k]).sum(dim=(1, 2)) for k in TOPS}
        both = probabilistic and self.probabilistic
        return Agreement(
            name,
            {k: count.double().mean().item() for k, count in common.items()},
            {k: (count > 0).double().mean().item() for k, count in common.items()},
            self._correlation(values, probabilistic).mean().item(),
            self._divergence(values).mean().item() if both else None,
        )

    def _logs(self, values: Tensor) -> Tensor:
        return values.where(self.present, -1e9).log_softmax(dim=-1).clamp(min=NEVER)

    def _divergence(self, values: Tensor) -> Tensor:
        """Jensen-Shannon, in bits: (KL(P ‖ M) + KL(Q ‖ M)) / 2, where M = (P + Q) / 2."""
        logs = torch.stack([self._logs(values), self._logs(self.values)])
        middle = logs.logsumexp(dim=0) - math.log(2)
        return (logs.exp() * (logs - middle)).sum(dim=(0, 2)) / 2 / math.log(2)

    def _correlation(self, values: Tensor, probabilistic: bool) -> Tensor:
        def centred(values: Tensor, probabilistic: bool) -> Tensor:
            scores = (self._logs(values).exp() if probabilistic else values) * self.present
            mean = scores.sum(dim=-1, keepdim=True) / self.present.sum(dim=-1, keepdim=True)
            return normalize((scores - mean) * self.present, dim=-1)

        return (centred(values, probabilistic) * centred(self.values, self.probabilistic)).sum(-1)


def _features(*models: Options) -> Lexicon:
    """The first lexicon that the models were given, or else the property adjectives."""
    for options in models:
        if isinstance(options, LexiconOptions) and options.lexicon:
            return feature_set(options.lexicon, options.encoding)
    return feature_set(None)


def compare(
    model: Ranker,
    other: Ranker,
    items: Sequence[ItemRow],
    names: Sequence[str],
    folds: int,
    seed: int,
) -> Comparison:
    """`names` are the parameters of `model` to learn; each item is scored by a fit without it."""
    admitted, skipped = admit_all([model, other], items)
    metaphors = list(admitted.values())
    features = tuple(
        word
        for word in _features(model.options, other.options)
        if model.knows(word) and other.knows(word)
    )
    if not metaphors or len(features) < max(TOPS) + 2:  # A metaphor's own two words stay out.
        raise UserError(
            f"the two models have {len(metaphors)} items and {len(features)} features in common; "
            f"it takes at least 1 and {max(TOPS) + 2}"
        )
    everything = torch.arange(len(metaphors))
    parts = split(everything, folds, seed) if names else []
    words = Words.all_but_own(features, metaphors)
    reference = Reference(
        Prepared(other, metaphors, words)(), words.index >= 0, other.probabilistic
    )
    prepared, name = Prepared(model, metaphors, words), model.options.model
    rows = [reference.agreement(name, prepared(), model.probabilistic)]
    validated = cross_validate(prepared, reference, names, parts)
    if names:
        rows.append(reference.agreement(f"{name}, tuned", validated.held_out, model.probabilistic))
    for side in (model, other):
        if halves := side.halves(metaphors, words):
            rows += [
                reference.agreement(f"{half} alone", values, side.halves_are_probabilistic)
                for half, values in zip(("topic", "vehicle"), halves, strict=True)
            ]
            break
    fitted = fit(prepared, reference, names, everything)
    return Comparison(
        other.options.model,
        len(metaphors),
        len(features),
        rows,
        parameters=fitted,
        by_fold=validated.by_fold,
        skipped=skipped,
    )
