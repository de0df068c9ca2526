"""Whether p-values and the planner keep their promises, on simulated studies."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("RAYON_NUM_THREADS", "1")

import numpy as np
from scipy.stats import ttest_ind

from benchmarks.common import run_parts
from benchmarks.simulated import gaussian, piled
from tropelab.analysis.stats.analyses import analyze
from tropelab.analysis.stats.power import STUDY_OF_2019, Question, Spread

STUDIES = 1000
NULLS = {
    "2 systems, nothing shared": {},
    "2 systems, 10% shared": {"shared": 0.1},
    "2 systems, 20% shared": {"shared": 0.2},
    "2 systems, 50% shared": {"shared": 0.5},
    "6 systems, 10% shared": {"systems": 6, "shared": 0.1},
    "6 systems, the other four sharing 80%": {"systems": 6, "shared": 0.8, "sharing": slice(2, 6)},
}
QUESTIONS = [
    (Question(STUDY_OF_2019.spread, 6), 109, 60),
    (Question(STUDY_OF_2019.spread, 12), 40, 20),
    (Question(STUDY_OF_2019.spread_with(1), 12, 1, comparisons=3), 60, 100),
    (Question(STUDY_OF_2019.spread, 10), 168, 14),
    (Question(Spread(8, 10, 25), 6), 30, 40),
    (Question(STUDY_OF_2019.spread, 14), 60, 8),
    (Question(Spread(2, 3, 30), 6), 16, 20),
]


def each_study(function, first_seed):
    with ProcessPoolExecutor(int(os.environ.get("PROCESSES", os.cpu_count()))) as pool:
        return np.array(
            list(pool.map(function, range(first_seed, first_seed + STUDIES), chunksize=20))
        )


def null_study(settings, seed):
    table = piled(seed, **settings)
    analysis = analyze("", table, "s0")
    first, plain = (
        analysis.contrasts[0],
        (table["rating"][table["system"] == s] for s in ("s0", "s1")),
    )
    return (
        first.p < 0.05,
        any(contrast.clear for contrast in analysis.contrasts),
        first.robust.p < 0.05,
        ttest_ind(*plain).pvalue < 0.05,
        table["rating"].isin([0, 100]).mean(),
        bool(analysis.fallbacks),
    )


def false_positives():
    print("  share with p < 0.05: one pair, any pair called clear, cluster-robust, plain t-test;")
    print("  then the share of ratings at 0 or 100, and of fits that fell back")
    for number, (name, settings) in enumerate(NULLS.items()):
        if os.environ.get("ONLY", "") not in name:
            continue
        shares = each_study(partial(null_study, settings), number * STUDIES).mean(axis=0)
        print(f"  {name}:", *(f"{share:.1%}" for share in shares))


def found(question, items, participants, seed):
    sizes = (items, participants, question.items_per_participant, question.candidates)
    table = gaussian(seed, question.spread, question.difference, *sizes)
    return analyze("", table, "s0").contrasts[0].p < question.alpha / question.comparisons


def planner():
    for number, (question, *sizes) in enumerate(QUESTIONS):
        simulated = each_study(partial(found, question, *sizes), number * STUDIES).mean()
        print(
            f"  {question}, {sizes}: planned {question.power(*sizes):.1%}, refitted {simulated:.1%}"
        )


if __name__ == "__main__":
    run_parts(__doc__, [false_positives, planner])
