"""How well each model agrees with people."""

import csv
import os
from collections import defaultdict
from itertools import combinations

import torch

from benchmarks.common import run_parts
from benchmarks.models import files
from tropelab import api
from tropelab.statistics.dataset import from_file
from tropelab.systems.metaphor.models.consensus import WEIGHTS
from tropelab.systems.metaphor.options import GPT2
from tropelab.systems.tuning.against_ratings import RatedPairs
from tropelab.systems.tuning.fitting import Prepared, cross_validate, fit, split
from tropelab.tables.formats.source import Source

LM = os.environ.get("LM", GPT2)
CORE = ("sigma1", "sigma2", "reading_weight", "similarity_weight")
# Every variant that was tried. Each starts with the two further weights at 0.
VARIANTS = {
    "reading and similarity": CORE,
    "with commonness": (*CORE, "commonness_weight"),
    "with the source": (*CORE, "source_weight"),
    "with both": (*CORE, "commonness_weight", "source_weight"),
}
START = {"sigma1": 1, "sigma2": 1, "reading_weight": 0.1, "similarity_weight": 1}
START |= {"commonness_weight": 0, "source_weight": 0}
REPEATS = 3


def models(assets):
    return {
        "baseline": api.load_model("baseline", **assets),
        "l1, σ = 0.1": api.load_model("l1", **assets),
        "l1, σ = 1": api.load_model("l1", sigma1=1, sigma2=1, **assets),
        "lm": api.load_model("lm", lm=LM),
        "typicality": api.load_model("typicality", lm=LM),
    }


def rated_pairs(data, chosen):
    means = from_file(Source.open(data / "metaphor-study" / "ratings.csv")).means()
    pairs = RatedPairs(chosen, {api.ItemRow(item): words for item, words in means.items()})
    print(f"  {int(pairs.rated.sum())} words of {len(pairs.items)} metaphors")
    return pairs


def single(data):
    chosen = models(files(data))
    pairs = rated_pairs(data, list(chosen.values()))
    for name, model in chosen.items():
        print(
            f"  {name}: ρ = {pairs.spearman(Prepared(model, pairs.metaphors, pairs.words)()):.3f}"
        )


def nested(model, pairs, seed, variants=VARIANTS):
    """Inner folds choose the variant and its parameters; outer folds only score them."""
    held_out, chosen = torch.zeros_like(pairs.means), []
    for training, held in split(pairs.items, 5, seed):
        inner = split(training, 4, seed)
        scores = {
            name: pairs.spearman(cross_validate(model, pairs, names, inner).held_out, training)
            for name, names in variants.items()
        }
        chosen.append(max(scores, key=scores.get))
        parameters = fit(model, pairs, variants[chosen[-1]], training)
        held_out[held] = pairs.comparable(model(**parameters))[held]
    return held_out, chosen


def joint(data, assets=None):
    assets = files(data) if assets is None else assets
    model, baseline = (
        api.load_model("joint", lm=LM, **assets, **START),
        api.load_model("baseline", **assets),
    )
    pairs = rated_pairs(data, [model])
    prepared = Prepared(model, pairs.metaphors, pairs.words)
    cosine = Prepared(baseline, pairs.metaphors, pairs.words)()
    print(f"  cosine: ρ = {pairs.spearman(cosine):.3f}; {len(VARIANTS)} variants, {LM}")
    against_the_cosine(prepared, pairs, cosine, VARIANTS)
    print("  fitted to all:", fit(prepared, pairs, VARIANTS["with both"], pairs.items))


def against_the_cosine(prepared, pairs, cosine, variants):
    for seed in range(1, REPEATS + 1):
        held_out, chosen = nested(prepared, pairs, seed, variants)
        low, high = pairs.gain(held_out, cosine)
        gain = pairs.spearman(held_out) - pairs.spearman(cosine)
        print(f"  split {seed}: ρ = {pairs.spearman(held_out):.3f}, gain {gain:+.3f} ", end="")
        print(f"({low:+.3f} to {high:+.3f}); chose {sorted(set(chosen))}")


def consensus(data):
    """Every fit starts from the reading alone, and so knows nothing of the default weights."""
    reading, *others = WEIGHTS
    model = api.load_model("consensus", **dict.fromkeys(others, 0), **{reading: 1})
    pairs, variants = rated_pairs(data, [model]), {}
    for count in range(len(others) + 1):
        variants |= {" ".join(each): each for each in combinations(others, count)}
    prepared = Prepared(model, pairs.metaphors, pairs.words)
    cosine = Prepared(api.load_model("baseline", **files(data)), pairs.metaphors, pairs.words)()
    print(f"  cosine in static vectors: ρ = {pairs.spearman(cosine):.3f}; {len(variants)} variants")
    against_the_cosine(prepared, pairs, cosine, variants)
    print("  fitted to all:", fit(prepared, pairs, others, pairs.items))


def joint_on_default_vectors(data):
    joint(data, {})


def animals(data):
    judged = defaultdict(dict)
    with (data / "animals" / "judgments.csv").open() as file:
        for row in csv.DictReader(file):
            article = "an" if row["animal"][0] in "aeiou" else "a"
            item = api.ItemRow(f"The man is {article} {row['animal']}")
            judged[item][row["feature"]] = float(row["mean_probability"])
    chosen = models(files(data)) | {"joint": api.load_model("joint", lm=LM, **files(data))}
    chosen["consensus"] = api.load_model("consensus")
    pairs = RatedPairs(list(chosen.values()), judged)
    print(f"  {int(pairs.rated.sum())} features of {len(pairs.items)} animals; {pairs.skipped}")
    favourite = pairs.means.nan_to_num(-1).argmax(dim=-1)
    for name, model in chosen.items():
        values = Prepared(model, pairs.metaphors, pairs.words)()
        same = values.where(pairs.rated, -torch.inf).argmax(dim=-1) == favourite
        print(f"  {name}: ρ = {pairs.spearman(values):.2f}; same top feature {int(same.sum())}")


if __name__ == "__main__":
    run_parts(__doc__, [single, joint, joint_on_default_vectors, consensus, animals], data=True)
