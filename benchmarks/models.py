"""The models' speed, each beside its peer."""

import json
import random

import numpy as np
from scipy.special import logsumexp

from benchmarks.common import TROPELAB, process, run_parts, scratch, side_by_side, timed
from tests.support.quadrature import by_quadrature
from tropelab import api
from tropelab.systems.backends.device import device, device_name
from tropelab.systems.backends.vectors import load_vectors
from tropelab.systems.metaphor.lexicon import default_lexicon, feature_set
from tropelab.systems.metaphor.options import GPT2

FOLDER = scratch()


def files(data):
    words = data / "words"
    return {"vectors": words / "vectors.300d.txt.gz", "lexicon": words / "concreteness.csv"}


def phrases(data):
    return (data / "words" / "adjective-noun-metaphors.txt").read_text().splitlines()


def numpy_l1(model, sigma=0.1):
    """One metaphor at a time, on 401 grid points for each projection."""
    words = np.array(list(model.lexicon))
    table = np.array(model.vectors[words], dtype=float)
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    concrete = np.array(list(model.lexicon.values())) > 3
    variance = sigma**2 / 2

    def interpret(phrase):
        source, target = np.array(model.vectors[phrase.split()], dtype=float)
        allowed = ~np.isin(words, phrase.lower().split())
        others = np.argsort(-np.where(allowed & concrete, unit @ target, -np.inf))[:100]
        near = np.argsort(-np.where(allowed, unit @ (source + target), -np.inf))[:100]
        means = unit[near] @ (np.vstack([source, table[others]]) - target).T / 2
        x = np.linspace(np.minimum(means[:, 0], 0) - 0.6, np.maximum(means[:, 0], 0) + 0.6, 401).T
        utility = -((x[..., None] - means[:, None]) ** 2) / (2 * variance)
        best = utility.max(axis=-1, keepdims=True)
        speaker = utility[..., 0] - best[..., 0] - np.log(np.exp(utility - best).sum(axis=-1))
        logs = logsumexp(speaker - x**2 / (2 * sigma**2), axis=1) + np.log(x[:, 1] - x[:, 0])
        pairs = zip(logs - logsumexp(logs), 2 * means, strict=True)
        return dict(zip(words[near], pairs, strict=True))

    return interpret


def l1(data):
    model = api.load_model("l1", **files(data))
    ours, _ = timed(lambda: api.interpret(model, phrases(data)), 5)
    readings = [r for r in api.interpret(model, phrases(data), top=100) if not r.problem]
    peer = numpy_l1(model)
    theirs, expected = timed(lambda: [peer(reading.item) for reading in readings], 1)
    side_by_side(f"{len(readings)} metaphors on {device_name()}", ours, "NumPy", theirs)
    # Where we differ most from the grid in each metaphor, QUADPACK decides.
    errors = []
    for reading, grid in zip(readings, expected, strict=True):
        both = [best for best in reading.candidates if best.word in grid]
        worst = max(both, key=lambda best, grid=grid: abs(np.log(best.score) - grid[best.word][0]))
        middle = both[len(both) // 2]
        exact = [by_quadrature(grid[best.word][1], 0.1, 0.1)[0] for best in (worst, middle)]
        errors.append(abs(np.log(worst.score / middle.score) - (exact[0] - exact[1])))
    print(f"  largest error in log probability: {max(errors):.1e}")
    negative = np.mean([best.shift < 0 for r in readings for best in r.candidates[:2]])
    print(f"  top two with a negative shift: {negative:.0%}")


def lm(data):
    from minicons.scorer import IncrementalLMScorer

    language, peer = api.load_model("lm").language, IncrementalLMScorer(GPT2, device().type)
    prompt = "Workers are ants. This means that workers are"
    for name, pool in (("property", feature_set(None)), ("random", default_lexicon())):
        words = random.Random(0).sample(list(pool), 574)

        def batches(words=words):
            return [
                score
                for batch in (words[at : at + 64] for at in range(0, len(words), 64))
                for score in peer.conditional_score(
                    [prompt] * len(batch), batch, reduction=lambda x: x.sum(0).item()
                )
            ]

        ours, found = timed(lambda words=words: language.log_probabilities(prompt, words), 7)
        theirs, expected = timed(batches, 1)
        side_by_side(f"574 {name} adjectives", ours, "minicons", theirs)
        print(f"  largest difference: {abs(found.cpu().numpy() - expected).max():.1e}")


def vectors(data):
    path, dice = FOLDER / "large.txt", np.random.default_rng(0)
    rows = [" ".join(f"{x:.5f}" for x in dice.normal(0, 0.4, 300)) for _ in range(1000)]
    with path.open("w") as file:
        file.writelines(f"word{n} {rows[n % 1000]}\n" for n in range(400_000))

    def plainly():
        with path.open() as file:
            return {word: np.array(rest, dtype=np.float32) for word, *rest in map(str.split, file)}

    some = [f"word{n}" for n in range(0, 400_000, 60)]
    first, _ = timed(lambda: load_vectors(str(path))[some], 1)
    second, _ = timed(lambda: load_vectors(str(path))[some], 5)
    side_by_side("400,000 × 300 a second time", second, "our first time", first)
    side_by_side("400,000 × 300 a second time", second, "a plain parse", timed(plainly, 1)[0])


def scale(data):
    known, dice = load_vectors(str(files(data)["vectors"])), random.Random(0)
    pairs = [p.split() for p in phrases(data) if all(word in known for word in p.split())]
    flags = [part for key, path in files(data).items() for part in (f"--{key}", path)]
    for count in (1, 10_000, 100_000):
        lines = (f"{dice.choice(pairs)[0]} {dice.choice(pairs)[1]}\n" for _ in range(count))
        (FOLDER / "items.txt").write_text("".join(lines))
        arguments = ["interpret", "--model", "l1", "--json", "--items", FOLDER / "items.txt"]
        seconds, memory, out = process([*TROPELAB, *arguments, *flags])
        done = len(json.loads(out)["results"])
        print(f"  `interpret` on {done:,}, whole process: {seconds:.1f} s, {memory:.2f} GB")


if __name__ == "__main__":
    run_parts(__doc__, [l1, lm, vectors, scale], data=True)
