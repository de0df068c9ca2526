"""The tables that go beside a report."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from tropelab.report import findings, prose
from tropelab.statistics.contrasts import NUMBERS
from tropelab.statistics.dataset import Dataset
from tropelab.statistics.results import Criterion, Results
from tropelab.tables.ratings.codebook import RATING_COLUMNS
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
    if not any(table["criterion"].cat.categories):
        del table["criterion"]
    return table[[column for column in RATING_COLUMNS if column in table]]


def codebook_rows(results: Results, columns: Iterable[str]) -> Iterator[Row]:
    scales = (
        findings.named(each, f"From {each.data.scale.low:g} to {each.data.scale.high:g}.")
        for each in results.criteria
    )
    meanings = RATING_COLUMNS | {"rating": " ".join(scales)}
    if results.data.study is None:
        meanings["participant"] = "A pseudonym, numbered in the order of the original file."
    yield "column", "meaning"
    yield from ((column, meanings[column]) for column in columns)


def contrast_rows(results: Results) -> Iterator[Row]:
    verdict = ("system", "reference", *NUMBERS, "clear")
    basis = ("ratings", "participants", "items", "formula", "untested")
    yield "analysis", *verdict, "simulated", "criterion", "rank", *basis
    for criterion in results.criteria:
        for analysis in criterion.analyses:
            for facts in (pair.as_json() for pair in analysis.pairs):
                scope = results.data.simulated, criterion.name, analysis.subset.rank
                yield analysis.subset.name, *map(facts.get, verdict), *scope, *map(facts.get, basis)


def latex(results: Results) -> str:
    tables = (_latex_table(each, findings.cautions(results)) for each in results.criteria)
    return "\n".join([r"% Needs \usepackage{booktabs}.", *tables])


def _latex_table(criterion: Criterion, cautions: list[str]) -> str:
    def escaped(text: str) -> str:
        text = re.sub(r"(?<![\w.])-(?=\d)", "−", text)
        return "".join(LATEX.get(c, f"\\{c}" if c in "&%$#_{}" else c) for c in text)

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in prose.table(criterion))
    caption = " ".join(
        [*cautions, findings.named(criterion, "Differences in rating between systems.")]
    )
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escaped(caption)}}}",
            rf"\begin{{tabular}}{{ll{'r' * (header.count(' & ') - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )
