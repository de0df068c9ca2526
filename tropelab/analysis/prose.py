"""Results in words and rounded numbers, for the terminal and the report alike."""

from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import Analysis, Contrast

ALPHA = 0.05
TITLES = {
    "combined": "Main analysis",
    "best": "Best candidates",
    "second_best": "Second-best candidates",
    "combined_without_exclusions": "Nobody excluded",
}
SINGULAR = (
    "The fit is singular: some variation between items or participants is estimated as zero, or "
    "as perfectly correlated with another. That is common when people hardly differ in which "
    "system they prefer. It is a finding, not a failure, and the comparison stands."
)
NOT_CONVERGED = "The optimiser did not converge, so these numbers should not be relied on."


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
    return found


def finding(results: Results) -> str:
    main = results.main
    who = "simulated participants" if results.data.simulated else "participants"
    basis = f"{main.ratings:,} ratings of {main.items:,} items by {main.participants:,} {who}"
    if len(main.contrasts) == 1:
        return f"{_pair(main.contrasts[0])}, in {basis}."
    reference = results.data.reference
    clear = [c for c in main.contrasts if c.reference == reference and c.p_holm < ALPHA]
    above, below = (sum((c.estimate > 0) == up for c in clear) for up in (True, False))
    others = sum(c.reference == reference for c in main.contrasts)
    return (
        f"Of {others} systems compared with {reference}, {above} rated clearly higher and "
        f"{below} clearly lower (Holm-adjusted p < {ALPHA}), in {basis}."
    )


def _pair(c: Contrast) -> str:
    numbers = f"95% CI {c.ci_low:.1f} to {c.ci_high:.1f}, p = {p_value(c.p)}".replace("= <", "<")
    if c.p >= ALPHA:
        return (
            f"There is no clear difference between {c.system} and {c.reference} "
            f"({c.estimate:+.1f} points, {numbers})"
        )
    side = "higher" if c.estimate > 0 else "lower"
    return (
        f"{c.system} was rated {abs(c.estimate):.1f} points {side} than {c.reference} ({numbers})"
    )


def remarks(analysis: Analysis) -> list[str]:
    return [
        *analysis.notes,
        *([SINGULAR] if analysis.singular else []),
        *([] if analysis.converged else [NOT_CONVERGED]),
    ]


def table(results: Results) -> list[list[str]]:
    """A header, then one row for each comparison with the reference."""
    rows = [["Analysis", "Comparison", "Estimate", "95% CI", "SE", "df", "t", "p", "Holm p"]]
    for analysis in results.analyses:
        for c in analysis.contrasts:
            rows.append(
                [
                    title(analysis.name),
                    f"{c.system} − {c.reference}",
                    f"{c.estimate:.2f}",
                    f"{c.ci_low:.2f} to {c.ci_high:.2f}",
                    f"{c.se:.2f}",
                    f"{c.df:.1f}",
                    f"{c.t:.2f}",
                    p_value(c.p),
                    p_value(c.p_holm),
                ]
            )
    return rows if len(results.main.contrasts) > 1 else [row[:-1] for row in rows]
