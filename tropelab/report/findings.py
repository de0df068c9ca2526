"""The sentences that say which system won."""

from collections import defaultdict

from tropelab.errors import counted
from tropelab.report.caveats import MOST_TOLD, caveats, how_counted, reservation
from tropelab.report.looks import kept_from_before
from tropelab.report.numbers import decimals, p_is, some
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import ALPHA, Contrast, Interval, Untested
from tropelab.statistics.interactions import Interaction
from tropelab.statistics.metrics import Agreement, Correlation
from tropelab.statistics.results import Criterion, Results
from tropelab.statistics.texts import Tally


def named(criterion: Criterion, text: str) -> str:
    return f"{criterion.name}: {text}" if criterion.name else text


def findings(results: Results) -> list[str]:
    compared = [named(each, _finding(each, results.family_size > 1)) for each in results.criteria]
    return compared + [_counted(each, results.data.simulated) for each in results.tallies]


def _counted(tally: Tally, is_simulated: bool) -> str:
    who = counted(tally.participants, "simulated participant" if is_simulated else "participant")
    shared = sum(item.answers[0].count > 1 for item in tally.items)
    return (
        f"{tally.criterion}{': ' if tally.criterion else ''}{who} gave "
        f"{counted(tally.answers, 'answer')} for {counted(len(tally.items), 'item')}. For "
        f"{shared:,} of those, some answer was given more than once."
    )


def _finding(criterion: Criterion, is_adjusted: bool) -> str:
    main, only = criterion.main, criterion.main.pairs[0]
    if len(main.pairs) > 1:
        sentences = [_against_reference(criterion), *_sizes(criterion)]
    elif isinstance(only, Untested):
        return not_tested(only)
    else:
        sentences = [f"{_difference(criterion, only, is_adjusted)}, in {_basis(criterion, only)}."]
    sentences += how_counted(criterion) + _of_earlier_looks(criterion)
    sentences += _controls(criterion) + _equivalence(criterion, is_adjusted) + _coverage(criterion)
    sentences += caveats(criterion) + _dependence(criterion)
    return " ".join(sentences + [_agreement(each) for each in criterion.agreements])


def not_tested(pair: Untested) -> str:
    return f"No test of {pair.system} against {pair.reference}: {pair.reason}."


def _basis(criterion: Criterion, counts: Analysis | Contrast) -> str:
    who = "simulated participant" if criterion.data.simulated else "participant"
    answers, items = counted(counts.ratings, criterion.outcome.noun), counted(counts.items, "item")
    link = "for" if criterion.outcome.has_sides else "of"
    return f"{answers} {link} {items} by {counted(counts.participants, who)}"


def _difference(criterion: Criterion, c: Contrast, is_adjusted: bool) -> str:
    outcome, size, places = criterion.outcome, c.size, decimals(c.size)
    ends = " to ".join(outcome.shown(end, places) for end in (size.low, size.high))
    numbers = f"95% CI {ends}, {p_is(c.numbers.p_holm, is_adjusted)}"
    only = reservation(c)
    if outcome.model_unit and c.is_modelled and not only:
        numbers = f"by the model; {numbers}"
    if not c.clear:
        gap = outcome.gap(c.system, size.value, places)
        comma = " " if outcome.model_unit and c.is_modelled else ", "
        between = f"between {c.system} and {c.reference}"
        return f"There is no clear difference {between} ({gap}{comma}{numbers})"
    scale = criterion.data.given_scale
    lead = outcome.lead(c.system, c.reference, size.value, places, scale)
    return f"{lead}{only} ({numbers})"


def _against_reference(criterion: Criterion) -> str:
    main, outcome = criterion.main, criterion.outcome
    reference = main.systems[0]
    compared = sorted(main.with_reference, key=lambda c: -abs(c.size.value))
    untested = [pair for pair in main.untested if pair.reference == reference]
    parts = []
    for side, sign in ((outcome.higher, 1), (outcome.lower, -1)):
        alike = defaultdict(list)
        for c in compared:
            if c.clear and c.size.value * sign > 0:
                alike[side + reservation(c)].append(c.system)
        for verdict, names in alike.items():
            parts.append(f"{some(names)} {'was' if len(names) == 1 else 'were'} {verdict}")
    if unclear := [c.system for c in compared if not c.clear]:
        parts.append(f"{some(unclear)} showed no clear difference")
    sentences = [not_tested(pair) for pair in untested[:MOST_TOLD]]
    if rest := untested[MOST_TOLD:]:
        sentences.append(f"There is none of {counted(len(rest), 'other system')} either.")
    if parts:
        verdicts = f"{'; '.join(parts)} (Holm-adjusted, at {ALPHA})"
        sentences.insert(0, f"Compared with {reference}: {verdicts}, in {_basis(criterion, main)}.")
    return " ".join(sentences)


def _sizes(criterion: Criterion) -> list[str]:
    """Of the clear differences from the reference or, of many, the one at each end."""
    clear = sorted(
        (c for c in criterion.main.with_reference if c.clear), key=lambda c: -c.size.value
    )
    if len(clear) <= MOST_TOLD:
        return [f"{_difference(criterion, c, True)}." for c in clear]
    first, last = (_difference(criterion, c, True) for c in (clear[0], clear[-1]))
    return [f"At one end, {first}. At the other, {last}."]


def _of_earlier_looks(criterion: Criterion) -> list[str]:
    found, kept = [], kept_from_before(criterion)
    for c, latest in kept[:MOST_TOLD]:
        told = (
            f"The result for {c.system} against {c.reference} is that of look {c.look}, with "
            f"{counted(c.participants, 'participant')}"
        )
        if latest:
            gap = criterion.outcome.gap(c.system, latest.size.value, decimals(latest.size))
            told += f" (at the last look: {gap})"
        found.append(f"{told}.")
    if rest := kept[MOST_TOLD:]:
        found.append(f"The same goes for {counted(len(rest), 'other pair')}, each at its own look.")
    return found


def _controls(criterion: Criterion) -> list[str]:
    names = criterion.data.options.covariate
    models = [c.model.formula.split(" + ") for c in criterion.main.tested]
    used = [name for name in names if any(criterion.data.columns[name] in each for each in models)]
    subject = "Where there is a test, it" if criterion.main.untested else "This"
    found = [f"{subject} controls for {', '.join(used)}."] if used else []
    if models and (unused := [name for name in names if name not in used]):
        how = "differ between the sides" if criterion.outcome.has_sides else "vary by itself"
        found.append(f"It does not control for what does not {how}: {', '.join(unused)}.")
    return found


def _equivalence(criterion: Criterion, is_adjusted: bool) -> list[str]:
    compared, found = criterion.main.with_reference, []
    if (margin := criterion.recipe.margin) is None:
        return []
    within = f"within ±{margin:g} {criterion.outcome.unit} of {criterion.data.reference}"
    for is_shown in (True, False):
        alike = [c for c in compared if c.equivalence and c.equivalence.is_shown == is_shown]
        if not alike:
            continue
        verb = "is" if len(alike) == 1 else "are"
        claim = "equivalent, that is," if is_shown else "not shown to be"
        p = ""
        if len(alike) == 1 and alike[0].equivalence:
            p = f" ({p_is(alike[0].equivalence.p_holm, is_adjusted)})"
        found.append(f"{some([c.system for c in alike])} {verb} {claim} {within}{p}.")
    return found


def _coverage(criterion: Criterion) -> list[str]:
    """What follows when the systems were not rated on the same items."""
    found, main = [], criterion.main
    partial = [c for c in main.with_reference if 0 < c.common_items < c.all_items]
    if partial and len(main.pairs) == 1:
        others = counted(partial[0].all_items - partial[0].common_items, "item")
        found.append(
            f"It rests on the items that both have, and leaves out {others} that only one has."
        )
    elif partial:
        found.append("Each comparison rests on the items that both of its systems have.")
    if apart := [c.system for c in main.with_reference if c.ratings and not c.common_items]:
        found.append(
            f"{main.systems[0]} has no item in common with {some(apart)}, so a difference "
            "between their items, and not between the systems, may explain the result."
        )
    if unmet := [c.system for c in main.with_reference if not c.ratings]:
        found.append(
            f"{main.systems[0]} never met {some(unmet)}, so that rests on their other opponents."
        )
    return found


def _dependence(criterion: Criterion) -> list[str]:
    if not (factor := criterion.data.options.by):
        return []
    tested = [each for each in criterion.interactions if each.numbers]
    if not tested:
        return [f"Whether a difference depends on {factor} could not be tested."]
    if not (clear := [each for each in tested if each.clear]):
        return [f"No difference from {criterion.data.reference} clearly depends on {factor}."]
    told = [_interaction(criterion, each) for each in clear[:MOST_TOLD]]
    if rest := clear[MOST_TOLD:]:
        told.append(f"the table has {len(rest)} more")
    return [f"The difference depends on {factor}: {'; '.join(told)}."]


def _interaction(criterion: Criterion, found: Interaction) -> str:
    n = found.numbers
    assert n
    places = decimals(Interval(n.estimate, n.ci_low, n.ci_high))
    side = "better" if n.estimate > 0 else "worse"
    return (
        f"against {found.reference}, {found.system} does {abs(n.estimate):.{places}f} "
        f"{criterion.outcome.unit} {side} for {found.level} than for {found.other_level} "
        f"({p_is(n.p_holm, n.p_holm != n.p)})"
    )


def _agreement(found: Agreement) -> str:
    def told(each: Correlation, over: str) -> str:
        if not (rho := each.spearman):
            return f"could not be compared with people over {over}s, as {each.untested}"
        return (
            f"agrees with people at ρ = {rho.value:z.2f} (95% CI {rho.low:z.2f} to {rho.high:z.2f})"
            f" over {counted(each.count, over)}"
        )

    parts = [told(found.by_candidate, "candidate")]
    if found.by_system.spearman:
        parts.append(told(found.by_system, "system").removeprefix("agrees with people "))
    return f"{found.metric} {', and '.join(parts)}."
