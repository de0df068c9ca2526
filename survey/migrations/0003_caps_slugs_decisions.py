import re
from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    """From what was stored before. A chosen cap that equals the default cannot be told from it."""
    studies, events = (apps.get_model("survey", name).objects for name in ("Study", "Event"))
    for id, wanted, cap in studies.values_list("id", "participants", "max_completions"):
        if cap != wanted + max(wanted, 10):
            studies.filter(id=id).update(has_own_cap=True)
    for id, text in events.values_list("id", "text"):
        if found := re.match(r"(?:Excluded|Restored) (?:p|simulated)(\d+): ", text):
            events.filter(id=id).update(decided_on=int(found[1]))


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0002_places"),
    ]

    operations = [
        migrations.CreateModel(
            name="RetiredSlug",
            fields=[
                ("slug", models.SlugField(max_length=80, primary_key=True, serialize=False)),
                ("was_launched", models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="decided_on",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="The number of the participant excluded or restored.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="has_own_cap",
            field=models.BooleanField(
                default=False,
                help_text="The researcher chose the cap, so it does not follow the size.",
            ),
        ),
        migrations.RunPython(fill),
    ]
