"""Whether p-values and the planner keep their promises, on simulated studies."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("RAYON_NUM_THREADS", "1")

import numpy as np
from scipy.stats import ttest_ind

from benchmarks.common import run_parts
from benchmarks.simulated import between_raters, gaussian, one_at_a_time, other_items, piled, uneven
from tropelab.planning.power import STUDY_OF_2019, Question, Spread
from tropelab.statistics.analyses import Recipe, analyze
from tropelab.statistics.families import adjusted
from tropelab.statistics.outcomes.continuous import OUTCOME
from tropelab.tables.ratings.scale import Scale

LINEAR = Recipe(OUTCOME, Scale())
STUDIES = int(os.environ.get("STUDIES", 1000))
NULL_STUDIES = 2000
NULLS = {
    "2 systems, nothing shared": piled,
    "2 systems, 10% shared": partial(piled, shared=0.1),
    "2 systems, 20% shared": partial(piled, shared=0.2),
    "2 systems, 50% shared": partial(piled, shared=0.5),
    "6 systems, 10% shared": partial(piled, systems=6, shared=0.1),
    "6 systems, the other four sharing 80%": partial(
        piled, systems=6, shared=0.8, sharing=slice(2, 6)
    ),
    "6 systems, these two varying more between items": uneven,
    "6 systems, these two varying less between items": partial(
        uneven, spreads=(3, 3, 20, 20, 20, 20)
    ),
    "each system lacks other items": other_items,
    "one output at a time": one_at_a_time,
    "unequal groups of raters": between_raters,
    "unequal groups of raters, one rating each": partial(between_raters, items=1, each=1),
    "5 items, 12 participants": partial(uneven, spreads=(20, 20), items=5, participants=12, each=5),
    "3 participants, 50 items": partial(
        uneven, spreads=(10, 10), items=50, participants=3, each=50
    ),
}
QUESTIONS = [
    (Question(STUDY_OF_2019.spread, 6), 109, 60),
    (Question(STUDY_OF_2019.spread, 12), 40, 20),
    (Question(STUDY_OF_2019.spread_with(1), 12, 1, comparisons=3), 60, 100),
    (Question(STUDY_OF_2019.spread, 10), 168, 14),
    (Question(Spread(8, 10, 25), 6), 30, 40),
    (Question(STUDY_OF_2019.spread, 14), 60, 8),
    (Question(Spread(2, 3, 30), 6), 16, 20),
    (Question(Spread(4, 1, 10), 8, 1, 20), 20, 2),
    (Question(Spread(4, 1, 10), 8, 1, 20), 20, 3),
    (Question(Spread(8, 3, 15), 6, 1, 50), 50, 5),
]


def each_study(function, first_seed, studies=STUDIES):
    with ProcessPoolExecutor(int(os.environ.get("PROCESSES", os.cpu_count()))) as pool:
        seeds = range(first_seed, first_seed + studies)
        return np.array(list(pool.map(function, seeds, chunksize=20)))


def first_pair(simulate, seed):
    """A pair's test uses no other system's ratings, so the others need not be fitted."""
    table = simulate(seed).query("system in ['s0', 's1']")
    tested = analyze(table, "s0", LINEAR).tested
    plain = (table["rating"][table["system"] == s] for s in ("s0", "s1"))
    return (
        any(contrast.numbers.p < 0.05 for contrast in tested),
        ttest_ind(*plain).pvalue < 0.05,
        any(contrast.model.fallbacks for contrast in tested),
        not tested,
    )


def false_positives():
    print("  share with p < 0.05: our p, a plain t-test; then of fits that fell back, and failed")
    for number, (name, simulate) in enumerate(NULLS.items()):
        if os.environ.get("ONLY", "") in name:
            found = each_study(partial(first_pair, simulate), number * NULL_STUDIES, NULL_STUDIES)
            print(f"  {name}:", *(f"{share:.1%}" for share in found.mean(axis=0)))


def any_pair(simulate, seed):
    ((analysis,),) = adjusted([[analyze(simulate(seed), "s0", LINEAR)]])
    return any(contrast.clear for contrast in analysis.tested)


def families():
    print("  share of studies that call any of 15 pairs clear")
    for number, (name, simulate) in enumerate(NULLS.items()):
        if name.startswith("6 systems") and os.environ.get("ONLY", "") in name:
            share = each_study(partial(any_pair, simulate), number * NULL_STUDIES).mean()
            print(f"  {name}: {share:.1%}")


def found(question, items, participants, seed):
    sizes = (items, participants, question.items_per_participant, question.candidates)
    table = gaussian(seed, question.spread, question.difference, *sizes)
    return analyze(table, "s0", LINEAR).tested[0].numbers.p < question.alpha / question.comparisons


def planner():
    for number, (question, *sizes) in enumerate(QUESTIONS):
        simulated = each_study(partial(found, question, *sizes), number * STUDIES).mean()
        print(
            f"  {question}, {sizes}: planned {question.power(*sizes):.1%}, refitted {simulated:.1%}"
        )


if __name__ == "__main__":
    run_parts(__doc__, [false_positives, families, planner])
