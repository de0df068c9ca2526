"""A report's files: one HTML page that needs no other, and what a paper needs beside it."""

import hashlib
import json
from base64 import b64encode
from collections import defaultdict

from django.template.loader import render_to_string

from tropelab.analysis import methods, prose, supplement
from tropelab.analysis.gallery import item_means, pictures
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import included
from tropelab.analysis.supplement import frame_rows
from tropelab.charts import render
from tropelab.tables.write import as_csv


def report_files(results: Results) -> dict[str, bytes]:
    data = results.data
    shared, by_item = supplement.shareable(data), item_means(included(data.ratings))
    paragraph = methods.paragraph(results)
    files = {
        "ratings.csv": as_csv(frame_rows(shared)),
        "codebook.csv": as_csv(supplement.codebook_rows(data, shared.columns)),
        "items.csv": as_csv(frame_rows(by_item.assign(simulated=data.simulated))),
        "table.csv": as_csv(supplement.contrast_rows(results)),
        "table.tex": supplement.latex(results).encode(),
        "methods.txt": f"{paragraph}\n".encode(),
        "reproduce.R": supplement.r_script(results).encode(),
    }
    shown = defaultdict(list)
    for picture in pictures(results, by_item):
        for kind in ("pdf", "svg"):
            content = render(picture.figure, kind, "SIMULATED" if data.simulated else "")
            files[f"figures/{picture.name}.{kind}"] = content
        shown[picture.section].append((picture, b64encode(content).decode()))
    summary = results.as_json() | {"figures": [name for name in files if "/" in name]}
    # It comes first, since it marks a folder as a report's.
    files = {"results.json": json.dumps(summary, indent=1, ensure_ascii=False).encode()} | files
    context = {
        "data": data,
        "main": results.main,
        "cautions": prose.cautions(results),
        "finding": prose.finding(results),
        "table": prose.table(results),
        "other_pairs": prose.table(results, with_reference_system=False),
        "pictures": dict(shown),
        "flow": methods.flow(data),
        "models": prose.models(results),
        "remarks": prose.remarks(*results.analyses),
        "skipped": {prose.title(name): reason for name, reason in results.skipped.items()},
        "components": prose.components(results.main),
        "crosscheck": prose.crosscheck(results),
        "reliability": results.reliability,
        "methods": paragraph,
        "provenance": methods.provenance(data, hashlib.sha256(files["ratings.csv"]).hexdigest()),
    }
    return files | {"report.html": render_to_string("analysis/report.html", context).encode()}
