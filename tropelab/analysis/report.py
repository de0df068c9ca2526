"""Writes the report: one HTML file that needs no other."""

from base64 import b64encode

from django.template.loader import render_to_string

from tropelab.analysis import figures, prose
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import included
from tropelab.charts import render


def report_files(results: Results) -> dict[str, bytes]:
    data, charts = results.data, []
    ratings = included(data.ratings)
    for contrast in results.main.contrasts:
        differences = figures.item_differences(ratings, contrast.system, data.reference)
        if len(differences):
            figure = figures.items_figure(ratings, contrast.system, data.reference)
            svg = render(figure, "svg", "SIMULATED" if data.simulated else "")
            charts.append(
                {
                    "system": contrast.system,
                    "wins": int((differences > 0).sum()),
                    "items": len(differences),
                    "shown": min(len(differences), figures.MOST_ITEMS),
                    "svg": b64encode(svg).decode(),
                }
            )
    context = {
        "data": data,
        "cautions": prose.cautions(results),
        "finding": prose.finding(results),
        "table": prose.table(results),
        "analyses": [(prose.title(a.name), a, prose.remarks(a)) for a in results.analyses],
        "skipped": {prose.title(name): reason for name, reason in results.skipped.items()},
        "charts": charts,
    }
    return {"report.html": render_to_string("analysis/report.html", context).encode()}
