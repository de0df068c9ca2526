"""Whether the tests and the planner keep their promises for scales and choices."""

import os
from functools import partial

from benchmarks.calibration import NULL_STUDIES, each_study
from benchmarks.common import run_parts
from benchmarks.discrete import PILED, choices, scale
from tropelab import api
from tropelab.planning.pilot import pilot_of

FIRST_SEED = int(os.environ.get("FIRST_SEED", 8_000_000))  # The method was chosen on lower seeds.
APART = 10_000  # The first seeds of two layouts.
PILOTS = 5
UNEQUAL = {"systems": 4, "of_items": (2, 2, 0.3, 0.3)}
SMALL = {"items": 30, "participants": 20}
NULLS = {
    "scale": partial(scale, **SMALL),
    "scale, 8 raters": partial(scale, items=30, participants=8, each=20, of_people=0.6),
    "scale, piled at the top": partial(scale, **SMALL, cuts=PILED),
    "scale, piled, 8 raters who agree": partial(
        scale,
        items=30,
        participants=8,
        each=30,
        cuts=PILED,
        of_items=0.3,
        of_people=0,
        levels=(0.8, 2),
    ),
    "scale, unequal spread": partial(scale, **SMALL, **UNEQUAL, each=8),
    "scale, one output a page": partial(scale, items=50, participants=16, each=30, shown=1),
    "pairs": partial(choices, participants=24),
    "pairs, 8 raters": partial(choices, participants=8, each=40, of_people=0.6),
    "pairs, ties": partial(choices, participants=24, systems=2, tie=0.7, of_people=0.1),
    "pairs, unequal spread": partial(choices, participants=24, each=20, **UNEQUAL),
    "rankings": partial(choices, items=30, participants=16, each=8, systems=4, shown=4),
    "rankings of 5, 40 raters for 10 items": partial(
        choices, items=10, participants=40, each=5, systems=5, shown=5
    ),
    "best-worst, 4 of 6 systems": partial(
        choices, items=24, participants=20, each=10, systems=6, shown=4, best_worst=True
    ),
    "yes or no, 2 of 5 systems": partial(
        scale, items=36, participants=25, each=18, systems=5, shown=2, cuts=(0.5,)
    ),
    "pairs, ties, 8 raters with a strong side": partial(
        choices, items=60, participants=8, each=30, tie=1, side=(0.8, 0.8)
    ),
    "7 points piled at the bottom, 8 raters of 2 systems": partial(
        scale, items=45, participants=8, each=25, systems=2, cuts=(1.5, 2.5, 3, 4, 4.5, 6)
    ),
    "rankings of 3 by 8 raters who agree": partial(
        choices, items=20, participants=8, each=20, shown=3, of_items=0.3, of_people=0
    ),
    # These had no part in choosing the method.
    "new: 3 points, 6 raters of 4 systems": partial(
        scale, items=50, participants=6, each=30, systems=4, shown=3, cuts=(-1, 1.5), of_people=0.3
    ),
    "new: best-worst of 3, 9 raters for 15 items": partial(
        choices, items=15, participants=9, each=12, systems=4, shown=3, best_worst=True
    ),
}
PLANS = {
    "scale": partial(scale, gain=0.8, systems=2, **SMALL),
    "scale, piled": partial(
        scale, gain=0.9, systems=2, items=40, participants=30, each=10, cuts=PILED
    ),
    "scale, one of 3 a page": partial(scale, gain=0.8, items=50, participants=24, each=20, shown=1),
    "pairs of 2": partial(choices, gain=0.8, systems=2, items=40, participants=24, each=12),
    "pairs of 4, ties": partial(
        choices, gain=0.8, systems=4, items=40, participants=40, each=15, tie=0.5
    ),
    "rankings of 4": partial(
        choices, gain=0.9, systems=4, shown=4, items=30, participants=20, each=8
    ),
    "best-worst of 4": partial(
        choices, gain=0.9, systems=4, shown=4, items=30, participants=20, each=8, best_worst=True
    ),
}


def options_for(table):
    return {"response": "scale"} if "rating" in table else {}


def contrasts(simulate, seed):
    table = simulate(seed)
    return api.analyze(table, **options_for(table)).to_dict()["analyses"][0]["contrasts"]


def verdicts(simulate, seed):
    first, *_, last = (found := contrasts(simulate, seed)) * 2
    return (
        *(contrast["p"] is not None and contrast["p"] < 0.05 for contrast in (first, last)),
        any(contrast["clear"] for contrast in found),
        first.get("method") != "model",
    )


def false_positives():
    print("  p < 0.05 for the first pair, and the last; any pair clear; no mixed model")
    for number, (name, simulate) in enumerate(NULLS.items()):
        if os.environ.get("ONLY", "") in name:
            seed = FIRST_SEED + number * APART
            found = each_study(partial(verdicts, simulate), seed, NULL_STUDIES)
            print(f"  {name}:", *(f"{share:.2%}" for share in found.mean(axis=0)))


def finding(simulate, seed):
    first = contrasts(simulate, seed)[0]
    return first["p"] < 0.05, first["difference"]


def planned(simulate, difference, seed):
    sizes, table = simulate.keywords, simulate(seed, items=600, participants=600, each=30)
    plan = api.power(
        pilot_of(api.read_ratings(table, **options_for(table))),
        difference=difference,
        items=sizes["items"],
        participants=sizes["participants"],
        items_per_participant=sizes.get("each", 10),
        comparisons=1,
    )
    return plan.rows[0].power[0]


def planner():
    """The mean plan from several large pilots, so that a pilot's own luck plays little part."""
    for number, (name, simulate) in enumerate(PLANS.items()):
        if os.environ.get("ONLY", "") not in name:
            continue
        power, difference = each_study(partial(finding, simulate), number * APART).mean(axis=0)
        plans = each_study(partial(planned, simulate, difference), FIRST_SEED, PILOTS)
        told = f"{plans.mean():.1%} ({plans.min():.1%} to {plans.max():.1%})"
        print(f"  {name}, {difference:.2f}: planned {told}, refitted {power:.1%}")


if __name__ == "__main__":
    run_parts(__doc__, [false_positives, planner])
