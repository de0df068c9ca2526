"""How well a model's scores follow people's mean ratings, before and after tuning."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tropelab.correlation import Values, correlations
from tropelab.errors import UserError, listing
from tropelab.systems.backends.device import device
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.ranker import Ranker, admit_all
from tropelab.systems.metaphor.words import Words
from tropelab.systems.tuning.fitting import Prepared, cross_validate, fit, split
from tropelab.systems.tuning.results import Tuned
from tropelab.tables.items import ItemRow

MeanRatings = Mapping[ItemRow, Mapping[str, float]]

RESAMPLES = 2000


class RatedPairs:
    """The rated pairs of an item and a word that all the given models can score."""

    def __init__(self, models: Sequence[Ranker], ratings: MeanRatings) -> None:
        admitted, self.skipped = admit_all(models, list(ratings))
        self.metaphors: list[Metaphor] = []
        rows = []
        for item, metaphor in admitted.items():
            unknown = [w for w in ratings[item] if not all(model.knows(w) for model in models)]
            if unknown:
                self.skipped[item.text] = f"the model cannot score {listing(unknown)}"
            if row := {w: mean for w, mean in ratings[item].items() if w not in unknown}:
                self.metaphors.append(metaphor)
                rows.append(row)
        if len({mean for row in rows for mean in row.values()}) < 2:
            raise UserError("the model can score too few of the rated words")
        self.words = Words.of([list(row) for row in rows])
        means = [torch.tensor(list(row.values()), dtype=torch.float64) for row in rows]
        self.means = pad_sequence(means, batch_first=True, padding_value=math.nan).to(device())
        self.rated = self.words.index >= 0
        self.items = torch.arange(len(rows))

    def loss(self, values: Tensor, rows: Tensor) -> Tensor:
        """Pearson's r, negated: unlike Spearman's ρ, it has a gradient."""
        pairs = torch.stack([values[rows], self.means[rows]])[:, self.rated[rows]]
        return -torch.corrcoef(pairs)[0, 1]

    def comparable(self, values: Tensor) -> Tensor:
        scored = values[self.rated]
        if not scored.std() > 0:
            raise UserError("the model gives every rated word the same score")
        return (values - scored.mean()) / scored.std()

    def spearman(self, values: Tensor, rows: Tensor | None = None) -> float:
        return float(self._spearmans(values, (self.items if rows is None else rows)[None])[0])

    def gain(self, values: Tensor, other: Tensor, seed: int = 0) -> tuple[float, float]:
        """A paired 95% interval for the difference in ρ, from resampling items."""
        count = len(self.items)
        samples = torch.tensor(np.random.default_rng(seed).integers(count, size=(RESAMPLES, count)))
        gains = self._spearmans(values, samples) - self._spearmans(other, samples)
        low, high = np.nanpercentile(gains, [2.5, 97.5])
        return float(low), float(high)

    def _spearmans(self, values: Tensor, samples: Tensor) -> np.ndarray:
        """ρ in each sample of the items."""
        x, y = (Values(each[self.rated].cpu().numpy()) for each in (values, self.means))
        item_of = self.rated.nonzero()[:, 0].cpu().numpy()
        times = (np.bincount(rows, minlength=len(self.items)) for rows in samples.numpy())
        return np.array([correlations(x, y, each[item_of])[0] for each in times])


def tune(model: Ranker, ratings: MeanRatings, names: Sequence[str], folds: int, seed: int) -> Tuned:
    pairs = RatedPairs([model], ratings)
    parts = split(pairs.items, folds, seed)
    prepared = Prepared(model, pairs.metaphors, pairs.words)
    before, validated = prepared(), cross_validate(prepared, pairs, names, parts)
    return Tuned(
        len(pairs.items),
        int(pairs.rated.sum()),
        pairs.spearman(before),
        pairs.spearman(validated.held_out),
        pairs.gain(validated.held_out, before, seed),
        parameters=fit(prepared, pairs, names, pairs.items),
        by_fold=validated.by_fold,
        skipped=pairs.skipped,
    )
