"""What must stand beside a verdict, in a finding and in a paper's table alike."""

import numpy as np

from tropelab.report.numbers import decimals
from tropelab.statistics.analyses import included
from tropelab.statistics.contrasts import Contrast
from tropelab.statistics.results import Criterion

MOST_TOLD = 3  # Comparisons that get a sentence each.


def how_counted(criterion: Criterion) -> list[str]:
    return criterion.outcome.how_counted(included(criterion.data.ratings))


def caveats(criterion: Criterion) -> list[str]:
    """Where the answers as given say otherwise than the model."""
    return [
        *_far_from_the_model(criterion),
        *_against_the_answers(criterion),
        *_against_most_items(criterion),
    ]


def reservation(c: Contrast) -> str:
    """Words to follow a clear difference that the pair's own answers, as given, do not show."""
    if not c.clear or c.as_given is None or c.as_given * c.size.value > 0:
        return ""
    return " only in the model" if c.is_modelled else " only after adjustment"


def _far_from_the_model(criterion: Criterion) -> list[str]:
    far = [c for c in criterion.main.with_reference if c.observed is not None]
    told = [
        f"{criterion.outcome.shown(c.observed or 0, decimals(c.size))} for {c.system}, where it "
        f"expects {criterion.outcome.shown(c.size.value, decimals(c.size))}"
        for c in far[:MOST_TOLD]
    ]
    if rest := far[MOST_TOLD:]:
        told.append(f"and likewise for {len(rest)} more")
    aside = ["the side"] if criterion.outcome.has_sides else []
    aside += criterion.data.options.covariate
    less = f", less any effect of {' and '.join(aside)}," if aside else ""
    opening = (
        f"Against {criterion.data.reference}, the answers as observed{less} differ from the model's"
    )
    return [f"{opening}: {'; '.join(told)}."] if told else []


def _against_the_answers(criterion: Criterion) -> list[str]:
    """A model can favour one system while their plain means favour the other."""
    found = []
    for c in filter(reservation, criterion.main.tested):
        winner, loser = _winner_and_loser(c)
        given = criterion.outcome.as_given(c.system, c.reference, c.as_given or 0, decimals(c.size))
        when = f"at look {c.look}, " if c.look else ""
        found.append(f"{winner} leads {loser}{reservation(c)}: {when}{given}.")
    if len(found) > MOST_TOLD:
        return [
            f"In {len(found)} clear comparisons, the winner is not ahead in the two systems' plain "
            "answers."
        ]
    return found


def _against_most_items(criterion: Criterion) -> list[str]:
    found = []
    for c in criterion.main.with_reference:
        # An earlier look's result stands beside items' answers that it did not have.
        if not c.clear or reservation(c) or criterion.is_from_before(c):
            continue
        winner, loser = _winner_and_loser(c)
        leads = c.by_item * np.sign(c.size.value)
        if (behind := (leads < 0).sum()) > (leads > 0).sum():
            when = "before any control, " if criterion.data.options.covariate else ""
            found.append(
                f"{winner} leads {loser} only on average: {when}{loser} is ahead on "
                f"{behind:,} of their {len(leads):,} items."
            )
    if len(found) > MOST_TOLD:
        return [f"In {len(found)} clear comparisons, the loser is ahead on more items."]
    return found


def _winner_and_loser(c: Contrast) -> tuple[str, str]:
    return (c.system, c.reference) if c.size.value > 0 else (c.reference, c.system)


def about_reservations(criterion: Criterion) -> list[str]:
    """For a table that has some."""
    if not any(reservation(c) for analysis in criterion.analyses for c in analysis.tested):
        return []
    return ["“Only” marks a clear difference that the two systems' plain answers do not show."]
