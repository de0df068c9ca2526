"""Where the ratings came from: the methods paragraph, the flow of participants, the provenance."""

from collections import Counter
from importlib.metadata import version

from tropelab.errors import counted, listing
from tropelab.report.findings import not_tested
from tropelab.statistics.analyses import included
from tropelab.statistics.contrasts import Contrast
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.results import Criterion, Results
from tropelab.tables.ratings.reader import UNFINISHED

ERASED = "erased on request"


def _reasons(data: Dataset) -> list[str]:
    """Each participant's reason for being left out, which is empty if they are not."""
    return data.ratings.drop_duplicates("participant")["exclusion_reason"].tolist()


def _left_out(data: Dataset) -> Counter[str]:
    """With those analysed, they add up to all who consented, or to all in a file."""
    reasons = _reasons(data)
    counts = Counter(reason for reason in reasons if reason)
    if study := data.study:
        # Someone who left before their first item has no rating.
        counts[UNFINISHED] += study.consented - study.erased - len(reasons)
        counts[ERASED] = study.erased
    return +counts


def flow(data: Dataset) -> list[list[str]]:
    left_out, analysed = _left_out(data), _reasons(data).count("")
    rows = [("Consented" if data.study else "Gave ratings", analysed + left_out.total())]
    rows += [(f"Left out: {reason}", count) for reason, count in left_out.most_common()]
    rows.append(("In the main analysis", analysed))
    if data.study and analysed > data.study.wanted:
        rows.append(("Of those, beyond the number wanted", analysed - data.study.wanted))
    return [["Participants", "Number"], *([name, f"{count:,}"] for name, count in rows)]


def paragraph(results: Results) -> str:
    data, sentences = results.data, []
    if data.simulated:
        sentences.append("These ratings are SIMULATED; no person gave them.")
    if data.study:
        sentences += data.study.procedure
    if left_out := [f"{n:,} ({reason})" for reason, n in _left_out(data).most_common()]:
        sentences.append(f"The numbers of participants left out were {', '.join(left_out)}.")
    for criterion in results.criteria:
        sentences += _analysis(criterion)
    if len(results.criteria) > 1:
        sentences.append("P-values were not adjusted for the number of criteria.")
    if included(data.ratings)["rating_id"].duplicated().any():
        sentences.append(
            "A candidate that several systems proposed was rated once and counted for each."
        )
    sentences += [f"Departure from the plan: {departure}." for departure in data.departures]
    if data.collecting or data.at_work:
        sentences.append("Data collection had not ended.")
    sentences.append(
        f"The software was Tropelab {version('tropelab')} with mixedlm {version('mixedlm')}."
    )
    return " ".join(sentences)


def _analysis(criterion: Criterion) -> list[str]:
    main, tested = criterion.main, criterion.main.tested
    ratings = included(criterion.data.ratings)
    basis = tested[0] if tested and len(main.pairs) == 1 else main
    if isinstance(basis, Contrast) and basis.common_items:
        ratings = ratings[ratings["item"].isin(basis.by_item.index)]
    raters = ratings.groupby("item", observed=True)["participant"].nunique()
    span = counted(raters.max(), "rater")
    if raters.min() < raters.max():
        span = f"{raters.min():,} to {span}"
    opening = f"For {criterion.name}, we" if criterion.name else "We"
    sentences = [
        f"{opening} analysed {counted(basis.ratings, 'rating')} of {len(main.systems)} systems "
        f"({listing(sorted(main.systems), 6)}) by {counted(basis.participants, 'participant')} on "
        f"{counted(basis.items, 'item')}, with {span} an item."
    ]
    if tested:
        scope = "each pair of systems" if len(main.pairs) > 1 else "the two systems"
        sentences.append(f"We compared {scope} with {criterion.outcome.method(main.formulas)}.")
    if any(0 < c.common_items < c.all_items for c in tested):
        sentences.append("A comparison used only the items that both of its systems had.")
    if any(not c.common_items for c in tested):
        sentences.append("Systems with no item in common were compared on their own items.")
    if len(tested) > 1:
        sentences.append(f"P-values were adjusted over {len(tested)} pairs by Holm's method.")
    if len(main.untested) == 1:
        sentences.append(not_tested(main.untested[0]))
    elif main.untested:
        sentences.append(f"The ratings of {len(main.untested)} pairs did not allow a test.")
    sentences += dict.fromkeys(step for c in tested for step in c.model.fallbacks)
    singular = sum(c.model.singular for c in tested)
    if singular and len(tested) == 1:
        sentences.append("The fit was singular.")
    elif singular:
        sentences.append(f"Singular fits numbered {singular} of {len(tested)}.")
    return sentences


def provenance(data: Dataset, data_hash: str) -> list[list[str]]:
    rows = [["What", "Value"]]
    if study := data.study:
        rows += [["Study", study.slug], ["Plan frozen", f"{study.launched_at:%Y-%m-%d %H:%M} UTC"]]
        for system, made_with in study.systems.items():
            facts = (f"{key} = {value}" for key, value in sorted(made_with.items()))
            rows.append([f"System {system}", "; ".join(facts) or "made elsewhere"])
        rows += [[f"{at:%Y-%m-%d %H:%M}", text] for at, text in study.events]
    else:
        rows.append(["Table", f"{data.title}, SHA-256 {data.file_hash}"])
    rows.append(["ratings.csv", f"SHA-256 {data_hash}"])
    software = ", ".join(
        f"{name} {version(name)}" for name in ("tropelab", "mixedlm", "statsmodels")
    )
    return [*rows, ["Software", software]]
