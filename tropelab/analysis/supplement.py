"""The tables and the script that go beside a report."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd
from django.template.loader import render_to_string

from tropelab.analysis import prose
from tropelab.analysis.dataset import Dataset
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import EVERYONE, NUMBERS
from tropelab.survey.exports import RATING_COLUMNS
from tropelab.tables.ratings import UNFINISHED
from tropelab.tables.write import Row

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"−": "$-$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "\n": " "}


def frame_rows(table: pd.DataFrame) -> Iterator[Row]:
    yield list(table.columns)
    for start in range(0, len(table), 50_000):
        part = table.iloc[start : start + 50_000]
        yield from zip(*(part[column].tolist() for column in part), strict=True)


def shareable(data: Dataset) -> pd.DataFrame:
    """The ratings with pseudonyms: a file's own participant IDs may be a recruiter's."""
    table = data.ratings.assign(simulated=data.simulated)
    if data.study is None:
        numbers, names = pd.factorize(table["participant"])
        labels = [f"p{number:04}" for number in range(1, len(names) + 1)]
        table["participant"] = pd.Categorical.from_codes(numbers, pd.Index(labels))
    if (table["rating"] % 1 == 0).all():
        table["rating"] = table["rating"].astype(int)
    return table[[column for column in RATING_COLUMNS if column in table]]


def codebook_rows(data: Dataset, columns: Iterable[str]) -> Iterator[Row]:
    meanings = RATING_COLUMNS | {"rating": f"From {data.scale.low:g} to {data.scale.high:g}."}
    if data.study is None:
        meanings["participant"] = "A pseudonym, numbered in the order of the original file."
    yield "column", "meaning"
    yield from ((column, meanings[column]) for column in columns)


def contrast_rows(results: Results) -> Iterator[Row]:
    names = (*NUMBERS, "p_robust_holm", "clear")
    yield "analysis", "system", "reference", *names, "simulated"
    for analysis in results.analyses:
        for c in analysis.contrasts:
            numbers = (getattr(c, name) for name in names)
            yield analysis.name, c.system, c.reference, *numbers, results.data.simulated


def latex(results: Results) -> str:
    def escaped(text: str) -> str:
        text = re.sub(r"(?<![\w.])-(?=\d)", "−", text)
        return "".join(LATEX.get(c, f"\\{c}" if c in "&%$#_{}" else c) for c in text)

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in prose.table(results))
    caption = " ".join([*prose.cautions(results), "Differences in rating between systems."])
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escaped(caption)}}}",
            rf"\begin{{tabular}}{{ll{'r' * (header.count(' & ') - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def r_script(results: Results) -> str:
    """It holds no text of the user's: names come from the two tables that it reads."""
    analyses = []
    for analysis in results.analyses:
        rows = (
            f'exclusion_reason != "{UNFINISHED}"'
            if analysis.name == EVERYONE
            else 'exclusion_reason == ""'
        )
        if rank := results.ranks[analysis.name]:
            rows += f' & rank == "{rank}"'
        analyses.append((analysis.name, analysis.formula, rows))
    context = {"analyses": analyses, "simulated": results.data.simulated}
    return render_to_string("analysis/reproduce.R", context)
