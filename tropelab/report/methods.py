"""Where the ratings came from: the methods paragraph, the flow of participants, the provenance."""

from collections import Counter
from importlib.metadata import version

from tropelab.display import Grid
from tropelab.errors import counted, listing
from tropelab.report import looks
from tropelab.report.findings import not_tested
from tropelab.statistics.analyses import included
from tropelab.statistics.contrasts import ALPHA, Contrast
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.estimates import Method
from tropelab.statistics.metrics import RESAMPLES
from tropelab.statistics.options import Options
from tropelab.statistics.outcomes.choices import CIRCULAR, OVERSTATED
from tropelab.statistics.results import Criterion, Results
from tropelab.tables.ratings.reader import UNFINISHED

ERASED = "erased on request"
OTHER_TESTS = {
    Method.PLAIN: "the observed difference, with errors clustered by item and participant",
    Method.SIGN: "a sign test over the items or, with only one item, over the participants",
}


def _reasons(data: Dataset) -> list[str]:
    """Each participant's reason for being left out, which is empty if they are not."""
    return data.people["exclusion_reason"].tolist()


def analysed(data: Dataset) -> int:
    return _reasons(data).count("")


def _left_out(data: Dataset) -> Counter[str]:
    """With those analysed, they add up to all who consented, or to all in a file."""
    reasons = _reasons(data)
    counts = Counter(reason for reason in reasons if reason)
    if study := data.study:
        counts.update(study.stopped)
        # Someone who left before their first item has no rating.
        counts[UNFINISHED] += study.consented - study.erased - counts.total() - reasons.count("")
        counts[ERASED] = study.erased
    return +counts


def flow(data: Dataset) -> Grid:
    left_out, kept = _left_out(data), analysed(data)
    rows = [("Consented" if data.study else "Gave answers", kept + left_out.total())]
    rows += [(f"Left out: {reason}", count) for reason, count in left_out.most_common()]
    rows.append(("In the main analysis", kept))
    if data.study and kept > data.study.wanted:
        rows.append(("Of those, beyond the number wanted", kept - data.study.wanted))
    return Grid([["Participants", "Number"], *([name, f"{count:,}"] for name, count in rows)])


def paragraph(results: Results) -> str:
    data, sentences = results.data, []
    if data.simulated:
        sentences.append("These ratings are SIMULATED; no person gave them.")
    if data.study:
        sentences += data.study.procedure
    if left_out := [f"{n:,} ({reason})" for reason, n in _left_out(data).most_common()]:
        sentences.append(f"The numbers of participants left out were {', '.join(left_out)}.")
    earlier = None
    for criterion in results.criteria:
        sentences += _analysis(criterion, is_as_before=criterion.outcome is earlier)
        earlier = criterion.outcome if criterion.main.formulas else None
    for tally in results.tallies:
        of = f" for {tally.criterion}" if tally.criterion else ""
        sentences.append(f"We counted {counted(tally.answers, 'typed answer')}{of}, item by item.")
    if results.criteria:
        sentences += planned(
            _carried_out(results), results.family_size, len(results.criteria), is_past=True
        )
    sentences += looks.methods(results)
    if any(map(_has_shared, results.criteria)):
        sentences.append(
            "A candidate that several systems proposed was rated once and counted for each."
        )
    sentences += [f"Departure from the plan: {departure}." for departure in data.all_departures]
    if data.collecting or data.at_work:
        sentences.append("Data collection had not ended.")
    software = f"Tropelab {version('tropelab')}"
    if any(each.outcome.response == "slider" for each in results.criteria):
        software += f" with mixedlm {version('mixedlm')}"
    return " ".join([*sentences, f"The software was {software}."])


def _carried_out(results: Results) -> Options:
    """The options, less those for which the answers allowed no test."""
    options, criteria = results.data.options, results.criteria
    if not any(each.numbers for criterion in criteria for each in criterion.interactions):
        options = options.but(by="")
    if not any(c.equivalence for criterion in criteria for c in criterion.main.tested):
        options = options.but(margin="")
    if not any(
        each.by_candidate.spearman for criterion in criteria for each in criterion.agreements
    ):
        options = options.but(metric="")
    return options if results.family_size else options.but(covariate="")


def _has_shared(criterion: Criterion) -> bool:
    ratings = included(criterion.data.ratings)
    return "opponent" not in ratings and bool(ratings["rating_id"].duplicated().any())


def planned(options: Options, tests: int, criteria: int, is_past: bool) -> list[str]:
    """What the options ask for. A preregistration says it too."""
    were, was = ("were", "was") if is_past else ("will be", "will be")
    found = []
    if tests > 1:
        pairs = "comparisons with the reference" if options.contrasts == "reference" else "pairs"
        over = ", those of all criteria together" if criteria > 1 else ""
        found.append(f"P-values {were} adjusted over {tests:,} {pairs} by Holm's method{over}.")
    if options.covariate:
        found.append(f"Where they varied, these {were} covariates: {options.told('covariate')}.")
    if options.by:
        found.append(
            f"The systems {were} also compared within each level of {options.by}. Its interaction "
            f"with the system {was} tested on the observed differences from the reference, with "
            "standard errors clustered by item and participant, and Holm's adjustment."
        )
    if options.margin:
        adjusted = ", adjusted in the same way" if tests > 1 else ""
        found.append(
            f"Equivalence {was} tested by two one-sided tests at {ALPHA}{adjusted}, "
            f"with a margin of {options.told('margin')} (in points, or for choices in "
            "percentage points from an even share)."
        )
    if options.metric:
        found.append(
            f"These scores {were} correlated with the mean answers, with intervals from "
            f"{RESAMPLES:,} resamples of the items: {options.told('metric')}."
        )
    return found


def _analysis(criterion: Criterion, is_as_before: bool) -> list[str]:
    main, tested = criterion.main, criterion.main.tested
    ratings = included(criterion.data.ratings)
    basis = tested[0] if tested and len(main.pairs) == 1 else main
    if isinstance(basis, Contrast) and basis.common_items:
        ratings = ratings[ratings["item"].isin(basis.by_item.index)]
    raters = ratings.groupby("item", observed=True)["participant"].nunique()
    span = counted(raters.max(), "rater")
    if raters.min() < raters.max():
        span = f"{raters.min():,} to {span}"
    answers = counted(basis.ratings, criterion.outcome.noun)
    opening = f"For {criterion.name}, we" if criterion.name else "We"
    sentences = [
        f"{opening} analysed {answers} of {len(main.systems)} systems "
        f"({listing(sorted(main.systems), 6)}) by {counted(basis.participants, 'participant')} on "
        f"{counted(basis.items, 'item')}, with {span} an item."
    ]
    if main.formulas:
        scope = (
            "each pair of systems"
            if criterion.recipe.is_every_pair
            else "each system and the reference"
        )
        scope = scope if len(main.pairs) > 1 else "the two systems"
        how = "in the same way" if is_as_before else f"with {criterion.outcome.method()}"
        sentences.append(f"We compared {scope} {how}.")
        sentences.append(f"The model was {' or '.join(main.formulas)}.")
    for method, how in OTHER_TESTS.items():
        if count := sum(c.model.method is method for c in tested):
            pairs = counted(count, "pair")
            sentences.append(f"For {pairs}, no mixed model could be fitted, so we used {how}.")
    sentences += [n for n in (CIRCULAR, OVERSTATED) if any(n in c.model.notes for c in tested)]
    if any(0 < c.common_items < c.all_items for c in tested):
        sentences.append("A comparison used only the items that both of its systems had.")
    if any(c.ratings and not c.common_items for c in tested):
        sentences.append("Systems with no item in common were compared on their own items.")
    if any(not c.ratings for c in tested):
        sentences.append("Systems that never met were compared through their other opponents.")
    if len(main.untested) == 1:
        sentences.append(not_tested(main.untested[0]))
    elif main.untested:
        sentences.append(f"The answers for {len(main.untested)} pairs did not allow a test.")
    sentences += dict.fromkeys(step for c in tested for step in c.model.fallbacks)
    fits = {id(c.model.variance_components): c.model for c in tested if c.is_modelled}
    singular = sum(model.singular for model in fits.values())
    if singular and len(fits) == 1:
        sentences.append("The fit was singular.")
    elif singular:
        sentences.append(f"Singular fits numbered {singular} of {len(fits)}.")
    return sentences


def provenance(data: Dataset, hashes: dict[str, str]) -> Grid:
    rows = [["What", "Value"]]
    if study := data.study:
        rows += [["Study", study.slug], ["Plan frozen", f"{study.launched_at:%Y-%m-%d %H:%M} UTC"]]
        for what, records in (("System", study.systems), ("Column", study.scorers)):
            for name, made_with in records.items():
                facts = (f"{key} = {value}" for key, value in sorted(made_with.items()))
                rows.append([f"{what} {name}", "; ".join(facts) or "made elsewhere"])
        rows += [[f"{at:%Y-%m-%d %H:%M}", text] for at, text in study.events]
    else:
        rows.append(["Table", f"{data.title}, SHA-256 {data.file_hash}"])
    rows += [[name, f"SHA-256 {digest}"] for name, digest in hashes.items()]
    software = ", ".join(f"{name} {version(name)}" for name in ("tropelab", "mixedlm", "scipy"))
    return Grid([*rows, ["Software", software]], 2)
