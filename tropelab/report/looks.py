"""What a report says about planned looks."""

from tropelab.display import Grid
from tropelab.errors import counted, listing
from tropelab.report.numbers import NONE, decimals, fixed
from tropelab.statistics.analyses import USABLE
from tropelab.statistics.contrasts import ALPHA, Contrast
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.looks.deciding import FUTILE_BELOW
from tropelab.statistics.looks.following import LATE, RESTORED
from tropelab.statistics.looks.records import Key, Test, Verdict, standing, verdicts
from tropelab.statistics.looks.schedule import Decision, Schedule
from tropelab.statistics.outcome import outcome_named
from tropelab.statistics.results import Criterion, Results

TOO_LARGE = "A difference that crosses its boundary early tends to be estimated too large."
DECIDED = (Verdict.CLEAR, Verdict.CLEAR_BEFORE, Verdict.EQUIVALENT)


def title_of(test: Test) -> str:
    return f"{test.criterion}: {test.label}" if test.criterion else test.label


def kept_from_before(criterion: Criterion) -> list[tuple[Contrast, Test | None]]:
    """The comparisons that have an earlier look's numbers, each with the last look's test."""
    looks = criterion.data.looks
    latest = {test.key: test for test in looks[-1].tests} if looks else {}
    return [
        (c, latest.get(Key(criterion.name, c.system, c.reference)))
        for c in criterion.main.tested
        if criterion.is_from_before(c)
    ]


def cautions(results: Results) -> list[str]:
    data = results.data
    if not data.schedule:
        return []
    last, found = data.looks[-1], []
    size = f"{len(last.people):,} of {data.schedule.participants:,} usable participants"
    where = f"at look {len(data.looks)} of {data.schedule.looks}, with {size}"
    if not data.study:
        found.append(
            f"REPLAY of the table as a study with looks at {data.schedule.told}, in its own order."
        )
    if last.decision is Decision.STOP:
        found.append(f"STOPPED EARLY {where}, as every planned comparison was decided.")
    elif last.decision is Decision.FUTILITY:
        found.append(
            f"STOPPED FOR FUTILITY {where}, as no undecided comparison was likely to become "
            "clear. That does not show the systems to be equal."
        )
    elif last.decision is not Decision.END:
        found.append(f"CUT SHORT with {size}, before a look could end the study.")
    if found and _crossed_early(data):
        found[-1] += f" {TOO_LARGE}"
    elif _crossed_early(data):
        found.append(TOO_LARGE)
    turned = [
        title_of(latest)
        for criterion in results.criteria
        for kept, latest in kept_from_before(criterion)
        if latest and latest.size.value * kept.size.value < 0
    ]
    if turned:
        found.append(
            f"REVERSED since an earlier look found it clear: {listing(turned, 6)}. Do not rely on "
            "that verdict; the early participants may differ from the later ones."
        )
    return found


def _crossed_early(data: Dataset) -> bool:
    """Whether the numbers of some clear comparison are those of a look before the last planned."""
    tests = standing(data.looks[:-1], data.looks[-1].tests).values()
    return any(test.verdict is Verdict.CLEAR and test.share < 1 for test in tests)


def table(results: Results) -> Grid:
    looks = results.data.looks
    is_single = results.data.planned == 1
    rows = [
        ["Look", "Decision", "Participants", *(["z", "Boundary"] if is_single else ["Decided"])]
    ]
    for number, look in enumerate(looks, 1):
        decided = sum(each in DECIDED for each in verdicts(looks[: number - 1], look.tests))
        cells = [f"{decided:,} of {look.planned:,}"]
        if is_single:
            cells = [cell for test in look.tests for cell in _against(test)] or [NONE, NONE]
        rows.append([str(number), look.decision, f"{len(look.people):,}", *cells])
    return Grid(rows, 2)


def _against(test: Test) -> list[str]:
    return [fixed(test.z, 2), f"±{test.boundary:.2f}"]


def comparisons(results: Results) -> Grid:
    rows, data = [["Look", "Comparison", "Verdict", "Estimate", "z", "Boundary"]], results.data
    for test in (test for look in data.looks for test in look.tests):
        outcome = outcome_named(data.measures[test.criterion].outcome)
        size = outcome.shown(test.size.value, decimals(test.size))
        rows.append([str(test.look), title_of(test), test.verdict, size, *_against(test)])
    return Grid(rows, 3)


def remarks(results: Results) -> list[str]:
    data = results.data
    if not data.schedule:
        return []
    found = [
        "The main analysis's tests and intervals of differences allow for the looks. No other "
        "test or interval does."
    ]
    earlier = [
        f"{each.name}{': ' if each.name else ''}{c.label} (look {c.look})"
        for each in results.criteria
        for c, _ in kept_from_before(each)
    ]
    if earlier:
        found.append(
            "A comparison that was once clear stays so, and keeps that look's numbers unless a "
            f"later look has a smaller p. Those of an earlier look stand for {listing(earlier, 6)}."
        )
    if not data.asks_as_the_looks:
        found.append(
            "This analysis has another reference, covariates, comparisons or margin than the "
            "looks had, so its tests were worked out again for each look's participants. The "
            "looks themselves are shown as they were taken."
        )
    return found + _since(results)


def _since(results: Results) -> list[str]:
    """What has happened to the participants after the last look."""
    data, found = results.data, []
    people, looked_at = data.people, set(data.looks[-1].people)
    has_own = any(a.subset == USABLE for each in results.criteria for a in each.analyses)
    if late := int(people["exclusion_reason"].isin([LATE, RESTORED]).sum()):
        included = f" The analysis “{USABLE.title}” has them." if has_own else ""
        found.append(
            f"The main analysis leaves out {counted(late, 'usable participant')} whom the last "
            f"look did not have.{included}"
        )
    present = looked_at & set(people["participant"])
    if excluded := len(present - set(data.queue)):
        without = f", and the analysis “{USABLE.title}” is without" if has_own else ""
        found.append(
            f"Of the last look's participants, {excluded:,} came to be excluded once it was "
            f"due. The main analysis keeps their answers{without}."
        )
    if erased := len({who for look in data.looks for who in look.people} - _known(data)):
        tests = " The tests stand as the looks found them." if data.asks_as_the_looks else ""
        found.append(
            f"The looks had {counted(erased, 'participant')} whose answers have since been "
            f"erased.{tests} The counts of those left out include them too. Means, figures and "
            "the shared tables lack their answers, so a refit may differ."
        )
    return found


def _known(data: Dataset) -> set[str]:
    return {*data.people["participant"], *data.queue}


def planned(schedule: Schedule, is_past: bool) -> list[str]:
    """A preregistration says it too."""
    was, were = ("was", "were") if is_past else ("is", "are")
    found = [
        f"Analyses {were} planned at {schedule.told}, to stop once every comparison {was} decided. "
        f"A two-sided α of {ALPHA} {was} spent in proportion to participants (Lan and DeMets, "
        f"1983), and the correlation between looks {was} taken from the standard errors. The main "
        "analysis gives repeated p-values and confidence intervals (Jennison and Turnbull, 2000)."
    ]
    if schedule.futility:
        found.append(
            f"A comparison without a margin {was} also given up as futile at a predictive power "
            f"below {FUTILE_BELOW:.0%}."
        )
    return found


def methods(results: Results) -> list[str]:
    data = results.data
    if not data.schedule:
        return []
    last = data.looks[-1]
    where = f"at look {len(data.looks)}, with {counted(len(last.people), 'participant')}"
    ending = {
        Decision.STOP: f"The study stopped {where}.",
        Decision.FUTILITY: f"The study stopped for futility {where}.",
        Decision.END: "The study ran to its planned size.",
    }.get(last.decision, f"The study was cut short {where}.")
    opening = [] if data.study else ["This replays finished ratings as a study with looks."]
    bias = [TOO_LARGE] if _crossed_early(data) else []
    return [*opening, *planned(data.schedule, is_past=True), ending, *bias, *remarks(results)[1:]]
