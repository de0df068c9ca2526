"""A report's tables and remarks, for the terminal and the page alike."""

from itertools import repeat

from tropelab.errors import counted
from tropelab.report.findings import decimals, not_tested, p_value
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import Contrast
from tropelab.statistics.results import Criterion, Results

SINGULAR = (
    "A singular fit has converged, but some variation between items or participants is estimated "
    "as zero, or as perfectly correlated with another. That is common when people hardly differ "
    "in which system they prefer. It is a finding, not a failure, and the comparison stands."
)
FELL_BACK = (
    "“Did not converge” means that the search found no verified best fit. Its numbers were "
    "discarded, and the next step of a fixed ladder gave those shown."
)
NUMBER_HEADINGS = ["Estimate", "95% CI", "SE", "df", "t", "p", "Holm p"]

Rows = list[list[str]]  # The header first.


def reading_notes(results: Results) -> list[str]:
    """What was left out or assumed on the way from a file to its ratings."""
    data, found = results.data, list(results.data.notes)
    if data.empty:
        found.append(f"Empty ratings, left out: {data.empty:,}.")
    for criterion in results.criteria:
        if criterion.data.given_scale is None and (scale := criterion.data.scale).high < 100:
            of = f" of {criterion.name}" if criterion.name else ""
            found.append(
                f"No scale was given, so the ratings{of} are taken to run from {scale.low:g} to "
                f"{scale.high:g}."
            )
    if len(results.criteria) > 1:
        found.append("Each criterion is analysed by itself; no p is adjusted for their number.")
    return found


def remarks(criterion: Criterion, analyses: list[Analysis]) -> list[str]:
    """On the models of these analyses, and on whatever the criterion has no test for."""
    found = [
        f"{subset.title} was not fitted: {reason}." for subset, reason in criterion.skipped.items()
    ]
    for analysis in criterion.analyses:
        found += [f"{analysis.subset.title}: {not_tested(pair)}" for pair in analysis.untested]
    for analysis in analyses:
        found += _model_notes(analysis)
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


def models(criterion: Criterion) -> Rows:
    rows = [["Analysis", "Comparison", "Model", "Fit", "Ratings", "People", "Items"]]
    for analysis in criterion.analyses:
        for c in analysis.with_reference:
            fit = "converged, singular" if c.model.singular else "converged"
            counts = (f"{count:,}" for count in (c.ratings, c.participants, c.items))
            rows.append([analysis.subset.title, c.label, c.model.formula, fit, *counts])
    return rows


def components(analysis: Analysis) -> Rows:
    rows = [["Comparison", "Varies by", "In", "SD", "Correlation with the intercept"]]
    for contrast in analysis.with_reference:
        for c in contrast.model.variance_components:
            correlation = "" if c.correlation is None else f"{c.correlation:.2f}"
            rows.append([contrast.label, c.group, c.term, f"{c.sd:.2f}", correlation])
    return rows


def table(criterion: Criterion, with_reference: bool = True) -> Rows:
    """A row for each comparison with the reference, or for each of the others."""
    is_adjusted = any(len(analysis.pairs) > 1 for analysis in criterion.analyses)
    width = len(NUMBER_HEADINGS) if is_adjusted else len(NUMBER_HEADINGS) - 1
    rows = [["Analysis", "Comparison", *NUMBER_HEADINGS[:width]]]
    for analysis in criterion.analyses:
        for pair in analysis.pairs:
            if (pair.reference == criterion.data.reference) == with_reference:
                cells = (
                    _numbers(pair)
                    if isinstance(pair, Contrast)
                    else ["no test", *repeat("", width)]
                )
                rows.append([analysis.subset.title, pair.label, *cells[:width]])
    return rows


def _numbers(contrast: Contrast) -> list[str]:
    n, places = contrast.numbers, decimals(contrast) + 1
    return [
        f"{n.estimate:.{places}f}",
        f"{n.ci_low:.{places}f} to {n.ci_high:.{places}f}",
        f"{n.se:.{places}f}",
        f"{n.df:.1f}",
        f"{n.t:.2f}",
        p_value(n.p),
        p_value(n.p_holm),
    ]
