"""The sentences that open a report: what to know first, and which system won."""

import math

import numpy as np

from tropelab.display import SIMULATED
from tropelab.errors import counted, listing
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import ALPHA, Contrast, Untested
from tropelab.statistics.results import Criterion, Results

SMALLEST_P = 1e-300


def p_value(p: float) -> str:
    if p < SMALLEST_P:
        return f"< {SMALLEST_P}"
    return f"{p:.3f}" if p >= 0.001 else f"{p:.1e}"


def decimals(contrast: Contrast) -> int:
    """Enough to show the standard error's first digit, on whatever scale."""
    return max(1, -math.floor(math.log10(contrast.numbers.se)))


def named(criterion: Criterion, text: str) -> str:
    return f"{criterion.name}: {text}" if criterion.name else text


def cautions(results: Results) -> list[str]:
    """What a reader must know before any number."""
    data, found = results.data, []
    if data.simulated:
        found.append(SIMULATED)
        if data.study and data.study.planted is not None:
            found[-1] += (
                f" A difference of {data.study.planted:g} points was planted{_of_100(results)}."
            )
    for criterion in results.criteria:
        if absent := sorted(set(data.systems) - set(criterion.main.systems)):
            found.append(
                named(criterion, f"NOT COMPARED, for want of usable ratings: {listing(absent)}.")
            )
    found += [f"{name}: NOT ANALYSED, as {why}." for name, why in results.unanswered.items()]
    if data.collecting:
        found.append(
            "STILL COLLECTING: the study has not reached its planned size. Stopping because of "
            "what this report says would make its p-values too small."
        )
    if data.at_work > 0:
        found.append(
            f"STILL AT WORK: {counted(data.at_work, 'participant')}, counted here as not having "
            "finished. If they finish, these numbers will change."
        )
    if departures := data.departures:
        more = f"; and {len(departures) - 5} more" if len(departures) > 5 else ""
        found.append(f"DEPARTS FROM THE PLAN frozen at launch. {'; '.join(departures[:5])}{more}.")
    return found


def _of_100(results: Results) -> str:
    """A simulation plants its difference on a slider's scale, whatever the study's own."""
    spans = {each.data.scale.high - each.data.scale.low for each in results.criteria}
    return "" if spans == {100} else ", counting each scale as 100"


def findings(results: Results) -> list[str]:
    return [named(criterion, _finding(criterion)) for criterion in results.criteria]


def _finding(criterion: Criterion) -> str:
    main, only = criterion.main, criterion.main.pairs[0]
    who = "simulated participant" if criterion.data.simulated else "participant"
    if len(main.pairs) > 1:
        sentences = [_against_reference(main, _basis(main, who))]
    elif isinstance(only, Untested):
        return not_tested(only)
    else:
        sentences = [f"{_difference(only, criterion.outcome.unit)}, in {_basis(only, who)}."]
    return " ".join(sentences + _coverage(main) + _against_most_items(main))


def not_tested(pair: Untested) -> str:
    return f"No test of {pair.system} against {pair.reference}: {pair.reason}."


def _basis(counts: Analysis | Contrast, who: str) -> str:
    ratings, items = counted(counts.ratings, "rating"), counted(counts.items, "item")
    return f"{ratings} of {items} by {counted(counts.participants, who)}"


def _difference(c: Contrast, unit: str) -> str:
    n, places = c.numbers, decimals(c)
    p = f"p {p_value(n.p)}" if n.p < SMALLEST_P else f"p = {p_value(n.p)}"
    numbers = f"95% CI {n.ci_low:.{places}f} to {n.ci_high:.{places}f}, {p}"
    if not c.clear:
        return (
            f"There is no clear difference between {c.system} and {c.reference} "
            f"({n.estimate:+z.{places}f} {unit}, {numbers})"
        )
    size, side = f"{abs(n.estimate):.{places}f}", "higher" if n.estimate > 0 else "lower"
    return f"{c.system} was rated {size} {unit} {side} than {c.reference} ({numbers})"


def _against_reference(main: Analysis, basis: str) -> str:
    reference = main.systems[0]
    compared = sorted(main.with_reference, key=lambda c: -abs(c.numbers.estimate))
    untested = [pair for pair in main.untested if pair.reference == reference]
    parts = []
    for side, sign in (("higher", 1), ("lower", -1)):
        if names := [c.system for c in compared if c.clear and c.numbers.estimate * sign > 0]:
            parts.append(f"{_some(names)} {'was' if len(names) == 1 else 'were'} rated {side}")
    if unclear := [c.system for c in compared if not c.clear]:
        parts.append(f"{_some(unclear)} showed no clear difference")
    sentences = [not_tested(pair) for pair in untested[:3]]
    if untested[3:]:
        sentences.append(f"The same goes for {counted(len(untested) - 3, 'other system')}.")
    if parts:
        verdicts = f"{'; '.join(parts)} (Holm-adjusted, at {ALPHA})"
        sentences.insert(0, f"Compared with {reference}, {verdicts}, in {basis}.")
    return " ".join(sentences)


def _some(names: list[str]) -> str:
    if len(names) > 3:
        return f"{len(names)} systems"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _coverage(main: Analysis) -> list[str]:
    """What follows when the systems were not rated on the same items."""
    found = []
    partial = [c for c in main.with_reference if 0 < c.common_items < c.all_items]
    if partial and len(main.pairs) == 1:
        others = counted(partial[0].all_items - partial[0].common_items, "item")
        found.append(
            f"Those are the items that both have; it leaves out {others} that only one has."
        )
    elif partial:
        found.append("Each comparison rests on the items that both of its systems have.")
    if apart := [c.system for c in main.with_reference if not c.common_items]:
        found.append(
            f"{main.systems[0]} has no item in common with {_some(apart)}, so a difference "
            "between their items, and not between the systems, may explain the result."
        )
    return found


def _against_most_items(main: Analysis) -> list[str]:
    """A mean can favour one system while most items favour the other."""
    found = []
    for c in main.with_reference:
        leads = c.by_item * np.sign(c.numbers.estimate)
        if c.clear and ((leads < 0).sum() > (leads > 0).sum() or leads.sum() < 0):
            is_ahead = c.numbers.estimate > 0
            winner, loser = (c.system, c.reference) if is_ahead else (c.reference, c.system)
            found.append(
                f"{winner} leads {loser} only on average: {loser} is ahead on "
                f"{(leads < 0).sum():,} of their {len(leads):,} items."
            )
    return found
