from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    """Every earlier study had the metaphor study's defaults, and showed all systems."""
    for study in apps.get_model("survey", "Study").objects.all():
        study.design_data["preset"] = "metaphor"
        study.save(update_fields=["design_data"])
    lottery = (models.F("id") * 1_327_217_885) % 2_147_483_646 + 1
    apps.get_model("survey", "Item").objects.update(turn=models.F("coverage"), lottery=lottery)


class Migration(migrations.Migration):
    dependencies = [("survey", "0006_drop_other_shapes")]

    operations = [
        *(
            migrations.AddField("item", name, models.TextField(blank=True))
            for name in ("context", "group", "condition")
        ),
        migrations.AddField(
            "item",
            "carried",
            models.JSONField(blank=True, default=dict, help_text="Its table's other columns."),
        ),
        migrations.AddField("item", "stratum", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "item",
            "tally",
            models.JSONField(blank=True, default=dict, help_text="Those places, by cell."),
        ),
        migrations.AddField("item", "turn", models.FloatField(default=0)),
        migrations.AddField("item", "lottery", models.BigIntegerField(default=1)),
        migrations.AddIndex(
            "item",
            models.Index(
                condition=models.Q(("dropped", "")),
                fields=["study", "stratum", "turn", "lottery"],
                name="queue",
            ),
        ),
        migrations.AddField(
            "candidate",
            "carried",
            models.JSONField(blank=True, help_text="Its table's other columns.", null=True),
        ),
        migrations.AddField(
            "visit",
            "ties",
            models.JSONField(blank=True, default=list, help_text="Pages left out as identical."),
        ),
        migrations.RunPython(fill),
    ]
