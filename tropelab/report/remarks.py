"""What a report says beside its findings and tables."""

from tropelab.errors import counted
from tropelab.report.caveats import about_reservations
from tropelab.report.findings import not_tested
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.results import Criterion, Results
from tropelab.tables.ratings.scale import SMALL_SCALE

MOST_UNTESTED = 10
SINGULAR = (
    "A singular fit has converged, but some variation between items or participants is estimated "
    "as zero, or as perfectly correlated with another. That is common when people hardly differ "
    "in which system they prefer. It is a finding, not a failure, and the comparison stands."
)
FELL_BACK = (
    "“Did not converge” means that the search found no verified best fit. Its numbers were "
    "discarded, and the next step of a fixed ladder gave those shown."
)


def reading_notes(results: Results) -> list[str]:
    """What was left out or assumed on the way from a file to its ratings."""
    data, found = results.data, list(results.data.notes)
    if data.empty and results.criteria:
        found.append(f"Empty {results.criteria[0].outcome.noun}s, left out: {data.empty:,}.")
    taken: dict[str, list[Criterion]] = {}
    for criterion in results.criteria:
        if criterion.data.given_scale is None and (scale := criterion.data.scale).high < 100:
            taken.setdefault(f"{scale.low:g} to {scale.high:g}", []).append(criterion)
    for span, criteria in taken.items():
        names = ", ".join(criterion.name for criterion in criteria)
        of = f" of {names}" if names else ""
        found.append(f"No scale was given, so the ratings{of} are taken to run from {span}.")
    if not data.study and any(map(_looks_like_a_scale, results.criteria)):
        found.append(
            "The ratings are analysed as distances, like a slider's. If they are the points of a "
            "scale, give the response “scale” for an ordinal model."
        )
    return found


def _looks_like_a_scale(criterion: Criterion) -> bool:
    values, scale = criterion.data.ratings["rating"], criterion.data.scale
    is_small = scale.high - scale.low <= SMALL_SCALE and not (values % 1).any()
    return is_small and criterion.outcome.response == "slider"


def about_means(criterion: Criterion) -> str:
    told = (
        "Places follow the estimated differences. The means are plain ones, which allow for "
        "neither raters, items, opponents nor covariates, so their order may differ."
    )
    if criterion.recipe.is_every_pair:
        told += " Other systems are named by their places."
    if criterion.main.untested:
        told += " Systems that no tests link are placed by their means, which shows nothing."
    return told


def about_table(criterion: Criterion, results: Results) -> str:
    outcome, main = criterion.outcome, criterion.main
    told = [
        f"Differences are in {outcome.unit}, and d is in standard deviations of one {outcome.noun}."
    ]
    if outcome.model_unit:
        told = [
            f"In a row with {outcome.model_unit}, the first number and its interval are what the "
            f"model expects. SE is that of the "
            f"{outcome.model_unit}, and is robust; table.csv also has the model's own. d is in "
            f"standard deviations of the liking behind one {outcome.noun}."
        ]
        if not all(c.is_modelled for each in criterion.analyses for c in each.tested):
            told.append("The other rows have no mixed model, and rest on observed differences.")
    if outcome.fits_each_pair and len(main.systems) > 2 and criterion.recipe.is_every_pair:
        told.append("Each pair has a model of its own, so the differences need not add up exactly.")
    if results.family_size > 1:
        over = "of all criteria " if results.criteria[1:] else ""
        told.append(f"Holm's adjustment covers the tested pairs {over}within an analysis.")
        if criterion.recipe.margin:
            told.append("The p for lying within the margin is adjusted too.")
    if criterion.data.options.by:
        told.append(f"The analyses by {criterion.data.options.by} are adjusted together.")
    if criterion.recipe.margin is None and not all(c.clear for c in main.tested):
        told.append("No clear difference is no proof of equality; that takes a margin to test.")
    return " ".join([*told, *about_reservations(criterion)])


def gaps(criterion: Criterion) -> list[str]:
    """Whatever the criterion has no test for."""
    found = [
        f"{subset.title} was not fitted: {reason}." for subset, reason in criterion.skipped.items()
    ]
    for analysis in criterion.analyses:
        title, untested = analysis.subset.title, analysis.untested
        found += [f"{title}: {not_tested(pair)}" for pair in untested[:MOST_UNTESTED]]
        if rest := untested[MOST_UNTESTED:]:
            found.append(
                f"{title}: table.csv says why {counted(len(rest), 'other pair')} have none."
            )
    for test in criterion.interactions:
        if test.untested:
            levels = f"{test.level} and {test.other_level}"
            found.append(f"No test of {test.label} between {levels}: {test.untested}.")
    for each in criterion.agreements:
        if each.unscored:
            found.append(
                f"{each.metric}: left out {counted(each.unscored, 'candidate')} with no score."
            )
        if each.averaged:
            several = counted(each.averaged, "candidate")
            found.append(f"{each.metric}: took the mean for {several} with several scores.")
        if reason := each.by_system.untested:
            found.append(f"{each.metric} has no correlation over systems: {reason}.")
    return found


def on_models(analyses: list[Analysis]) -> list[str]:
    found = [note for analysis in analyses for note in _model_notes(analysis)]
    models = [contrast.model for analysis in analyses for contrast in analysis.tested]
    if any(model.fallbacks for model in models):
        found.append(FELL_BACK)
    if any(model.singular for model in models):
        found.append(SINGULAR)
    return found


def _model_notes(analysis: Analysis) -> list[str]:
    """Each once, with the comparisons that it holds for."""
    holds_for: dict[str, list[str]] = {}
    for contrast in analysis.tested:
        for note in contrast.model.notes + contrast.model.fallbacks:
            holds_for.setdefault(note, []).append(contrast.label)
    found = []
    for note, labels in holds_for.items():
        scope = analysis.subset.title
        if len(labels) < len(analysis.tested):
            scope += f", {labels[0] if len(labels) == 1 else counted(len(labels), 'comparison')}"
        found.append(f"{scope}: {note}")
    return found
