"""Where the ratings came from: the methods paragraph, the flow of participants, the provenance."""

from collections import Counter
from importlib.metadata import version

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.findings import not_tested
from tropelab.analysis.results import Criterion, Results
from tropelab.analysis.stats.analyses import included
from tropelab.analysis.stats.contrasts import Contrast
from tropelab.errors import counted, listing
from tropelab.tables.ratings import UNFINISHED

ERASED = "erased on request"


def _reasons(data: Dataset) -> list[str]:
    """Each participant's reason for being left out, which is empty if they are not."""
    return data.ratings.drop_duplicates("participant")["exclusion_reason"].tolist()


def _left_out(data: Dataset) -> Counter[str]:
    """With those analysed, they add up to all who consented, or to all in a file."""
    reasons = _reasons(data)
    counts = Counter(reason for reason in reasons if reason)
    if study := data.study:
        stored = study.visits.filter(number__lte=study.arrivals).count()
        # Someone who left before their first item has no rating.
        counts[UNFINISHED] += stored - len(reasons)
        counts[ERASED] = study.arrivals - stored
    return +counts


def flow(data: Dataset) -> list[list[str]]:
    left_out, analysed = _left_out(data), _reasons(data).count("")
    rows = [("Consented" if data.study else "Gave ratings", analysed + left_out.total())]
    rows += [(f"Left out: {reason}", count) for reason, count in left_out.most_common()]
    rows.append(("In the main analysis", analysed))
    if data.study and analysed > data.study.participants:
        rows.append(("Of those, beyond the number wanted", analysed - data.study.participants))
    return [["Participants", "Number"], *([name, f"{count:,}"] for name, count in rows)]


def paragraph(results: Results) -> str:
    data, sentences = results.data, []
    if data.simulated:
        sentences.append("These ratings are SIMULATED; no person gave them.")
    if data.study:
        sentences += _procedure(data)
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
    span = " to ".join(map(str, sorted({raters.min(), raters.max()})))
    span += " rater" if span == "1" else " raters"
    opening = f"For {criterion.name}, we" if criterion.name else "We"
    sentences = [
        f"{opening} analysed {counted(basis.ratings, 'rating')} of {len(main.systems)} systems "
        f"({listing(sorted(main.systems), 6)}) by {counted(basis.participants, 'participant')} on "
        f"{counted(basis.items, 'item')}, with {span} an item."
    ]
    if tested:
        scope = "each pair of systems" if len(main.pairs) > 1 else "the two systems"
        sentences.append(
            f"We compared {scope} with the linear mixed-effects model "
            f"{' or '.join(main.formulas)}, fitted by REML to their ratings, with "
            "Satterthwaite degrees of freedom."
        )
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


def _procedure(data: Dataset) -> list[str]:
    from tropelab.survey.exclusions import stated_rules
    from tropelab.survey.script import launched_script

    assert data.study
    script = launched_script(data.study.id)
    design, words = script.design, script.design.wording
    origin = "" if data.simulated else f" through {design.recruiter.label}"
    return [
        f"We recruited {data.study.arrivals:,} participants{origin}.",
        f"Each was given {design.items_per_participant} of {len(script.items):,} items, those "
        f"with the fewest raters so far, and saw up to {design.candidates_per_system} candidates "
        "from each system, unlabelled, with items and candidates in random order.",
        f"They answered “{words.question}” on sliders that started unset and ran from 0 "
        f"(“{words.low}”) to 100 (“{words.high}”).",
        f"By rules fixed at launch, we left out those who {', or '.join(stated_rules(script))}.",
    ]


def provenance(data: Dataset, data_hash: str) -> list[list[str]]:
    rows = [["What", "Value"]]
    if study := data.study:
        rows += [["Study", study.slug], ["Plan frozen", f"{study.launched_at:%Y-%m-%d %H:%M} UTC"]]
        for system in study.systems.all():
            facts = (f"{key} = {value}" for key, value in sorted(system.provenance.items()))
            rows.append([f"System {system}", "; ".join(facts) or "made elsewhere"])
        rows += [[f"{event.at:%Y-%m-%d %H:%M}", event.text] for event in study.events.all()]
    else:
        rows.append(["File", f"{data.title}, SHA-256 {data.file_hash}"])
    rows.append(["ratings.csv", f"SHA-256 {data_hash}"])
    software = ", ".join(
        f"{name} {version(name)}" for name in ("tropelab", "mixedlm", "statsmodels")
    )
    return [*rows, ["Software", software]]
