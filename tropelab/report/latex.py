"""A report's tables for a paper."""

import re
from collections.abc import Sequence

from tropelab.display import Grid
from tropelab.report import looks, tables
from tropelab.report.cautions import cautions
from tropelab.report.caveats import about_reservations, caveats, how_counted
from tropelab.report.findings import named
from tropelab.report.remarks import about_means
from tropelab.statistics.results import Results

SIGNS = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
SIGNS |= {"−": "$-$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "\n": " "}
SIGNS |= {"ρ": r"$\rho$", "±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "–": "--"}
SIGNS |= {"“": "``", "”": "''"}
ROWS_A_TABLE = 40  # A float cannot break across pages.


def latex(results: Results) -> str:
    found = []
    if results.criteria[1:]:
        found.append((tables.overview(results), tables.overview_caption(results)))
    for each in results.criteria:
        differences = _narrow(tables.comparisons(each, results.family_size > 1))
        counting = how_counted(each)
        compared = [f"Comparisons with {results.data.reference}.", *counting, *caveats(each)]
        compared += about_reservations(each)
        ranked = ["The systems, best first.", *counting, about_means(each)]
        found += [
            (differences, named(each, " ".join(compared))),
            (tables.means(each), named(each, " ".join(ranked))),
            (tables.interactions(each), named(each, "Changes in the differences between levels.")),
            (tables.agreements(each), named(each, "Automatic scores against people's answers.")),
        ]
    found.append((looks.table(results), "The planned looks."))
    first = cautions(results)
    parts = (
        _table(
            Grid([grid.rows[0], *grid.rows[at : at + ROWS_A_TABLE]], grid.text_columns),
            " ".join([*first, caption]),
        )
        for grid, caption in found
        for at in range(1, len(grid.rows), ROWS_A_TABLE)
    )
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *parts])


def _narrow(grid: Grid) -> Grid:
    """An analysis's name gets a row of its own, and what follows from the other columns goes."""
    header, *body = grid.rows
    spare = {"Analysis", "SE", "p" if "Holm p" in header else ""}
    kept = [at for at, heading in enumerate(header) if heading not in spare]
    rows, analysis = [[header[at] for at in kept]], ""
    for row in body:
        if header[0] == "Analysis" and row[0] != analysis:
            rows.append([analysis := row[0]])
        rows.append([row[at] for at in kept])
    return Grid(rows)


def _row(cells: Sequence[str], width: int) -> str:
    if len(cells) < width:
        return rf"\multicolumn{{{width}}}{{l}}{{\textit{{{_escaped(cells[0])}}}}} \\"
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    text = re.sub(r"(?<![\w.])-(?=\d)", "−", text)
    return "".join(SIGNS.get(c, f"\\{c}" if c in "&%$#_{}" else c) for c in text)


def _table(grid: Grid, caption: str) -> str:
    header, *rows = (_row(row, len(grid.rows[0])) for row in grid.rows)
    sides = ("l" * grid.text_columns).ljust(len(grid.rows[0]), "r")
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{_escaped(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{sides}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )
