"""A report's files: one HTML page that needs no other, and what a paper needs beside it."""

import hashlib
import json
from base64 import b64encode
from collections import defaultdict
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from tropelab.charts import render
from tropelab.report import findings, methods, prose, supplement
from tropelab.report.gallery import item_means, pictures
from tropelab.report.supplement import frame_rows
from tropelab.statistics.analyses import included
from tropelab.statistics.results import Criterion, Results
from tropelab.tables.write import as_csv

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
)


def report_files(results: Results) -> dict[str, bytes]:
    data, paragraph = results.data, methods.paragraph(results)
    shared = supplement.shareable(data)
    files = {
        "ratings.csv": as_csv(frame_rows(shared)),
        "codebook.csv": as_csv(supplement.codebook_rows(results, shared.columns)),
        "table.csv": as_csv(supplement.contrast_rows(results)),
        "table.tex": supplement.latex(results).encode(),
        "methods.txt": f"{paragraph}\n".encode(),
        "reproduce.R": _filled("reproduce.R", data=data, outcomes=_by_outcome(results)),
    }
    sections, by_item = [], []
    for number, criterion in enumerate(results.criteria, 1):
        means = item_means(included(criterion.data.ratings))
        by_item.append(means.assign(simulated=data.simulated, criterion=criterion.name))
        prefix = f"criterion-{number}-" if len(results.criteria) > 1 else ""
        shown = defaultdict(list)
        for picture in pictures(criterion, means):
            for kind in ("pdf", "svg"):
                content = render(picture.figure, kind, "SIMULATED" if data.simulated else "")
                files[f"figures/{prefix}{picture.name}.{kind}"] = content
            shown[picture.section].append((picture, b64encode(content).decode()))
        sections.append(_section(criterion) | {"pictures": shown})
    files["items.csv"] = as_csv(frame_rows(pd.concat(by_item)))
    context = {
        "data": data,
        "cautions": findings.cautions(results),
        "findings": findings.findings(results),
        "notes": prose.reading_notes(results),
        "sections": sections,
        "flow": methods.flow(data),
        "methods": paragraph,
        "provenance": methods.provenance(data, hashlib.sha256(files["ratings.csv"]).hexdigest()),
    }
    files["report.html"] = _filled("report.html", **context)
    summary = results.as_json() | {
        "subject": data.subject,
        "figures": [name for name in files if "/" in name],
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    # It comes first, since it marks a folder as a report's.
    return {"results.json": json.dumps(summary, indent=1, ensure_ascii=False).encode()} | files


def _by_outcome(results: Results) -> list[tuple[str, list[int]]]:
    """Each outcome's R code, with the numbers of its criteria, from 1."""
    numbers = defaultdict(list)
    for number, criterion in enumerate(results.criteria, 1):
        numbers[criterion.outcome.r_code].append(number)
    return list(numbers.items())


def _filled(template: str, **context: object) -> bytes:
    return TEMPLATES.get_template(template).render(context).encode()


def _section(criterion: Criterion) -> dict[str, Any]:
    return {
        "prefix": findings.named(criterion, ""),
        "unit": criterion.outcome.unit,
        "table": prose.table(criterion),
        "other_pairs": prose.table(criterion, with_reference=False),
        "models": prose.models(criterion),
        "remarks": prose.remarks(criterion, criterion.analyses),
        "components": prose.components(criterion.main),
        "reliability": criterion.reliability,
    }
