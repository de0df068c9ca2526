"""Results in words and rounded numbers, for the terminal and the report alike."""

import math

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import ALPHA, Analysis, Contrast
from tropelab.errors import listing

TITLES = {
    "combined": "Main analysis",
    "best": "Best candidates",
    "second_best": "Second-best candidates",
    "combined_without_exclusions": "Nobody excluded",
}
SINGULAR = (
    "A singular fit has converged, but some variation between items or participants is estimated "
    "as zero, or as perfectly correlated with another. That is common when people hardly differ "
    "in which system they prefer. It is a finding, not a failure, and the comparison stands."
)
GUARDED = (
    "This model gives all systems the same spread. Where theirs differ, its p and its interval are "
    "too small, so a difference is called clear only if the cluster-robust test agrees."
)
FELL_BACK = (
    "“Did not converge” means that the search found no verified best fit. Its numbers were "
    "discarded, and the next step of a fixed ladder gave those shown."
)


def title(name: str) -> str:
    return TITLES.get(name, name.replace("rank_", "Candidates of rank "))


def p_value(p: float) -> str:
    if p < 1e-300:
        return "< 1e-300"
    return f"{p:.3f}" if p >= 0.001 else f"{p:.1e}"


def cautions(results: Results) -> list[str]:
    """What a reader must know before any number."""
    data, found = results.data, []
    if data.simulated:
        simulation = data.study and data.study.simulation
        planted = (
            f" A difference of {simulation['effect']:g} points was planted." if simulation else ""
        )
        found.append(
            f"SIMULATED: no person gave these ratings, so they show nothing real.{planted}"
        )
    analysed = {data.reference, *(contrast.system for contrast in results.main.contrasts)}
    if absent := sorted(set(data.ratings["system"].cat.categories) - analysed):
        found.append(f"NOT COMPARED, for want of usable ratings: {listing(absent)}.")
    if data.collecting:
        found.append(
            "STILL COLLECTING: the study has not reached its planned size. Stopping because of "
            "what this report says would make its p-values too small."
        )
    if departures := data.departures:
        more = f"; and {len(departures) - 5} more" if len(departures) > 5 else ""
        found.append(f"DEPARTS FROM THE PLAN frozen at launch. {'; '.join(departures[:5])}{more}.")
    return found


def with_reference(analysis: Analysis, data: Dataset) -> list[Contrast]:
    return [contrast for contrast in analysis.contrasts if contrast.reference == data.reference]


def finding(results: Results) -> str:
    main = results.main
    who = "simulated participants" if results.data.simulated else "participants"
    basis = f"{main.ratings:,} ratings of {main.items:,} items by {main.participants:,} {who}"
    if len(main.contrasts) == 1:
        return f"{_pair(main.contrasts[0])}, in {basis}."
    compared = sorted(with_reference(main, results.data), key=lambda c: -abs(c.estimate))
    parts = []
    for side, sign in (("higher", 1), ("lower", -1)):
        if names := [c.system for c in compared if c.clear and c.estimate * sign > 0]:
            named = " and ".join(names) if len(names) <= 3 else f"{len(names)} systems"
            parts.append(f"{named} {'was' if len(names) == 1 else 'were'} rated {side}")
    if unclear := sum(not c.clear for c in compared):
        rest = f"the other {unclear} showed no" if parts else "no system showed a"
        parts.append(f"{rest} clear difference".replace("other 1 ", "other one "))
    return (
        f"Compared with {results.data.reference}, {'; '.join(parts)} "
        f"(Holm-adjusted, at {ALPHA}), in {basis}."
    )


def _decimals(c: Contrast) -> int:
    """Enough to show the standard error's first digit, on whatever scale."""
    return max(1, -math.floor(math.log10(c.se)))


def _pair(c: Contrast) -> str:
    places = _decimals(c)
    numbers = f"95% CI {c.ci_low:.{places}f} to {c.ci_high:.{places}f}, p = {p_value(c.p)}"
    if c.p_robust_holm is not None:
        numbers += f", cluster-robust p = {p_value(c.p_robust_holm)}"
    numbers = numbers.replace("= <", "<")
    if not c.clear:
        return (
            f"There is no clear difference between {c.system} and {c.reference} "
            f"({c.estimate:+.{places}f} points, {numbers})"
        )
    size, side = f"{abs(c.estimate):.{places}f}", "higher" if c.estimate > 0 else "lower"
    return f"{c.system} was rated {size} points {side} than {c.reference} ({numbers})"


def is_guarded(analysis: Analysis) -> bool:
    return analysis.contrasts[0].p_robust_holm is not None


def remarks(*analyses: Analysis) -> list[str]:
    found = [
        *(note for each in analyses for note in each.notes),
        *(f"{title(each.name)}: {step}" for each in analyses for step in each.fallbacks),
        *(FELL_BACK for each in analyses if each.fallbacks),
        *(GUARDED for each in analyses if is_guarded(each)),
        *(SINGULAR for each in analyses if each.singular),
    ]
    return list(dict.fromkeys(found))


def models(results: Results) -> list[list[str]]:
    return [["Analysis", "Model", "Fit", "Ratings", "People", "Items"]] + [
        [
            title(a.name),
            a.formula,
            "converged" + ", singular" * a.singular,
            *(f"{count:,}" for count in (a.ratings, a.participants, a.items)),
        ]
        for a in results.analyses
    ]


def components(analysis: Analysis) -> list[list[str]]:
    return [["Varies by", "In", "SD", "Correlation with the intercept"]] + [
        [c.group, c.term, f"{c.sd:.2f}", "" if c.correlation is None else f"{c.correlation:.2f}"]
        for c in analysis.variance_components
    ]


def crosscheck(results: Results) -> list[list[str]]:
    rows = [["Comparison", "Mixed model (SE)", "p", "Cluster-robust (SE)", "p"]]
    for c in with_reference(results.main, results.data):
        if c.robust:
            pairs = ((f"{e.estimate:.2f} ({e.se:.2f})", p_value(e.p)) for e in (c, c.robust))
            rows.append([f"{c.system} − {c.reference}", *(cell for pair in pairs for cell in pair)])
    return rows


def table(results: Results, with_reference_system: bool = True) -> list[list[str]]:
    """A header, then one row for each comparison with the reference, or for each of the others."""
    header = ["Analysis", "Comparison", "Estimate", "95% CI", "SE", "df", "t", "p"]
    is_many, has_guard = len(results.main.contrasts) > 1, any(map(is_guarded, results.analyses))
    rows = [header + ["Holm p"] * is_many + [f"Robust {'Holm ' * is_many}p"] * has_guard]
    for analysis in results.analyses:
        for c in analysis.contrasts:
            if (c.reference == results.data.reference) == with_reference_system:
                places = _decimals(c) + 1
                rows.append(
                    [
                        title(analysis.name),
                        f"{c.system} − {c.reference}",
                        f"{c.estimate:.{places}f}",
                        f"{c.ci_low:.{places}f} to {c.ci_high:.{places}f}",
                        f"{c.se:.{places}f}",
                        f"{c.df:.1f}",
                        f"{c.t:.2f}",
                        p_value(c.p),
                        *[p_value(c.p_holm)] * is_many,
                        *["" if c.p_robust_holm is None else p_value(c.p_robust_holm)] * has_guard,
                    ]
                )
    return rows
