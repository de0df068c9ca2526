"""A report's tables, for the terminal, the page and LaTeX alike."""

from collections import defaultdict
from collections.abc import Iterable

from tropelab.display import Grid
from tropelab.report.caveats import reservation
from tropelab.report.numbers import NONE, decimals, fixed, p_value, runs
from tropelab.statistics.analyses import Analysis
from tropelab.statistics.contrasts import Contrast, Interval
from tropelab.statistics.covariates import Slope
from tropelab.statistics.means import Mean
from tropelab.statistics.metrics import Correlation
from tropelab.statistics.results import Criterion, Results
from tropelab.statistics.texts import MOST_SHOWN, Tally

ABOVE, BELOW = "↑", "↓"


def _grid(rows: Iterable[dict[str, str]], text_columns: int) -> Grid:
    """Its columns are those that some row has."""
    rows = list(rows)
    header = list(dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row))
    return Grid([header, *([row.get(key, "") for key in header] for row in rows)], text_columns)


def overview(results: Results) -> Grid:
    """Each system's mean under every criterion, marked where it differs from the reference."""
    reference = results.data.reference
    places: dict[str, list[float]] = {}
    for criterion in results.criteria:
        for place, system in enumerate(ranked := criterion.main.ranked):
            places.setdefault(system, []).append(place / len(ranked))
    rows = [["System", *(criterion.name for criterion in results.criteria)]]
    for system in sorted(places, key=lambda name: sum(places[name]) / len(places[name])):
        name = f"{system} (reference)" if system == reference else system
        rows.append([name, *(_marked(criterion, system) for criterion in results.criteria)])
    return Grid(rows)


def overview_caption(results: Results) -> str:
    shares = (
        " or the percentage of its choices that it won"
        if any(each.outcome.has_sides for each in results.criteria)
        else ""
    )
    return (
        f"Each system's mean rating{shares}. {ABOVE} and {BELOW} mark those that are clearly above "
        f"or below {results.data.reference}, adjusting over all {results.family_size:,} tests. "
        "The marks follow the tests, which the plain figures need not."
    )


def _marked(criterion: Criterion, system: str) -> str:
    if system not in criterion.main.means:
        return NONE
    clear = [c for c in criterion.main.with_reference if c.system == system and c.clear]
    mark = "".join(f"{ABOVE if c.size.value > 0 else BELOW} " for c in clear)
    return mark + _mean(criterion, criterion.main.means[system].mean)


def _mean(criterion: Criterion, value: float) -> str:
    span = criterion.data.scale.high - criterion.data.scale.low
    return fixed(value, decimals(Interval(0, 0, span / 50))) + criterion.outcome.mean_sign


def means(criterion: Criterion) -> Grid:
    """Best first. With every pair tested, it shows which cannot be told apart."""
    main, outcome = criterion.main, criterion.outcome
    places = {system: place for place, system in enumerate(main.ranked, 1)}
    headings = ["Not told apart from", *(["No test against"] if main.untested else [])]
    others: dict[tuple[str, str], list[int]] = defaultdict(list)
    for pair in main.pairs:
        if not (isinstance(pair, Contrast) and pair.clear):
            heading = headings[0] if isinstance(pair, Contrast) else headings[1]
            others[pair.system, heading].append(places[pair.reference])
            others[pair.reference, heading].append(places[pair.system])

    def row(mean: Mean) -> dict[str, str]:
        ends = [_mean(criterion, end) for end in (mean.ci_low, mean.ci_high) if end is not None]
        cells = {
            "Place": str(places[mean.system]),
            "System": mean.system,
            outcome.mean_heading: _mean(criterion, mean.mean),
            "95% CI": " to ".join(ends) or NONE,
            f"{outcome.noun.capitalize()}s": f"{mean.ratings:,}",
        }
        if criterion.recipe.is_every_pair:
            cells |= {each: runs(sorted(others[mean.system, each])) or NONE for each in headings}
        return cells

    return _grid((row(main.means[system]) for system in places), 2)


def comparisons(criterion: Criterion, is_adjusted: bool, with_reference: bool = True) -> Grid:
    """A row for each comparison with the reference, or for each of the others."""
    is_adjusted |= any(
        c.numbers.p_holm != c.numbers.p for a in criterion.analyses for c in a.tested
    )
    is_adjusted |= any(len(analysis.pairs) > 1 for analysis in criterion.analyses)
    rows = []
    for analysis in criterion.analyses:
        for pair in analysis.pairs:
            if (pair.reference == criterion.data.reference) != with_reference:
                continue
            row = {"Analysis": analysis.subset.title} if criterion.analyses[1:] else {}
            row["Comparison"] = pair.label
            if isinstance(pair, Contrast):
                if criterion.is_from_before(pair):
                    row["Comparison"] += f" (look {pair.look})"
                if only := reservation(pair):
                    row["Comparison"] += f" ({only.strip()})"
                rows.append(row | _numbers(criterion, pair, is_adjusted))
            else:
                rows.append(row | {criterion.outcome.size_heading: "no test"})
    return _grid(rows, 2 if criterion.analyses[1:] else 1)


def _numbers(criterion: Criterion, contrast: Contrast, is_adjusted: bool) -> dict[str, str]:
    outcome, n, size = criterion.outcome, contrast.numbers, contrast.size
    places = decimals(size) + (0 if outcome.model_unit else 1)
    cells = {
        outcome.size_heading: outcome.shown(size.value, places),
        "95% CI": " to ".join(outcome.shown(end, places) for end in (size.low, size.high)),
    }
    if outcome.model_unit:
        cells[outcome.model_unit.capitalize()] = (
            fixed(n.estimate, 2) if contrast.is_modelled else NONE
        )
        places = 2
    cells |= {
        "SE": fixed(n.se, places) if contrast.is_modelled else NONE,
        "df": fixed(n.df, 1),
        "t": fixed(n.t, 2),
        "p": p_value(n.p),
    }
    if is_adjusted:
        cells["Holm p"] = p_value(n.p_holm)
    cells["d"] = fixed(contrast.standardised, 2)
    if same := contrast.equivalence:
        cells[f"p within ±{same.margin:g}"] = p_value(same.p_holm)
    return cells


def interactions(criterion: Criterion) -> Grid:
    rows = []
    for each in criterion.interactions:
        row = {"Comparison": each.label, "Levels": f"{each.level} − {each.other_level}"}
        if n := each.numbers:
            places = decimals(Interval(n.estimate, n.ci_low, n.ci_high))
            row |= {
                "Change": fixed(n.estimate, places),
                "95% CI": f"{fixed(n.ci_low, places)} to {fixed(n.ci_high, places)}",
                "df": fixed(n.df, 1),
                "t": fixed(n.t, 2),
                "p": p_value(n.p),
                "Holm p": p_value(n.p_holm),
            }
        rows.append({"Change": "no test"} | row if not n else row)
    return _grid(rows, 2)


def agreements(criterion: Criterion) -> Grid:
    def told(found: Interval | None) -> str:
        return f"{found.value:z.2f} ({found.low:z.2f} to {found.high:z.2f})" if found else NONE

    def row(metric: str, over: str, found: Correlation) -> dict[str, str]:
        return {
            "Score": metric,
            "Over": f"{found.count:,} {over}",
            "Spearman ρ (95% CI)": told(found.spearman),
            "Pearson r (95% CI)": told(found.pearson),
            "Ceiling": fixed(found.ceiling, 2),
        }

    rows = []
    for each in criterion.agreements:
        rows.append(row(each.metric, "candidates", each.by_candidate))
        rows.append(row(each.metric, "systems", each.by_system))
    return _grid(rows, 2)


def slopes(criterion: Criterion) -> Grid:
    """A model of several systems is given once."""
    models = _models(criterion.main)
    headings = {column: heading for heading, column in criterion.data.columns.items()}

    def row(name: str, slope: Slope) -> dict[str, str]:
        column, colon, category = slope.name.partition(":")
        return {
            "Model of": name,
            "Term": headings.get(column, column) + colon + category,
            "Estimate": f"{slope.estimate:.4g}",
            "SE": f"{slope.se:.3g}",
        }

    return _grid((row(name, s) for name, c in models.items() for s in c.model.slopes), 2)


def _models(analysis: Analysis) -> dict[str, Contrast]:
    sharing: dict[int, list[Contrast]] = {}
    for contrast in analysis.with_reference:
        sharing.setdefault(id(contrast.model.variance_components), []).append(contrast)
    return {
        f"{first.label}, and {len(rest)} more" if rest else first.label: first
        for first, *rest in sharing.values()
    }


def models(criterion: Criterion) -> Grid:
    rows = []
    for analysis in criterion.analyses:
        for name, c in _models(analysis).items():
            fit = "converged, singular" if c.model.singular else "converged"
            row = {"Analysis": analysis.subset.title, "Comparison": name, "Model": c.model.formula}
            rows.append(row | {"Fit": fit if c.is_modelled else "no mixed model"})
            if criterion.outcome.fits_each_pair:
                counts = {"Ratings": c.ratings, "People": c.participants, "Items": c.items}
                rows[-1] |= {heading: f"{count:,}" for heading, count in counts.items()}
    return _grid(rows, 4)


def components(analysis: Analysis) -> Grid:
    rows = []
    for name, contrast in _models(analysis).items():
        for c in contrast.model.variance_components:
            rows.append(
                {"Comparison": name, "Varies by": c.group, "In": c.term, "SD": f"{c.sd:.2f}"}
            )
            if c.correlation is not None:
                rows[-1]["Correlation with the intercept"] = f"{c.correlation:.2f}"
    return _grid(rows, 3)


def answers(tally: Tally) -> Grid:
    rows = []
    for item in tally.items:
        shown = [f"{answer.text} ({answer.count})" for answer in item.answers[:MOST_SHOWN]]
        if rest := item.answers[MOST_SHOWN:]:
            shown.append(f"and {len(rest):,} more")
        name = f"{item.item} ({item.context})" if item.context else item.item
        rows.append(
            {"Item": name, "Most frequent answers": "; ".join(shown), "Of": str(item.total)}
        )
    return _grid(rows, 2)
