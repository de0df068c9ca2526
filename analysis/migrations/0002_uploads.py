from typing import Any

from django.db import migrations


def update_uploads(apps: Any, schema_editor: Any) -> None:
    """An analysis that has ended keeps no file. One that waits gets its reading in today's form."""
    reports = apps.get_model("analysis", "Report").objects.filter(study=None)
    reports.exclude(state__in=["waiting", "running"]).update(upload=b"")
    for id, reading in reports.filter(state__in=["waiting", "running"]).values_list(
        "id", "reading"
    ):
        headings = reading.pop("headings")
        reading |= {"columns": list(headings.items()), "where": [], "encoding": None}
        reports.filter(id=id).update(reading=reading)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial")]

    operations = [migrations.RunPython(update_uploads)]
