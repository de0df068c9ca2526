from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def promote_surplus(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Finishers who were left without a place while some were free now use them.

    Their `surplus` mark stays, so that exports are the same as before.
    """
    studies = apps.get_model("survey", "Study").objects.using(editor.connection.alias)
    for study in studies.filter(usable__lt=models.F("participants")):
        waiting = study.visits.filter(place="released", exclusion="").exclude(finished_at=None)
        for visit in waiting.order_by("finished_at", "number")[: study.participants - study.usable]:
            items = [subject for kind, subject, _ in visit.plan if kind == "item"]
            study.items.filter(id__in=items).update(coverage=models.F("coverage") + 1)
            visit.place = "used"
            visit.save(update_fields=["place"])
            study.usable += 1
        study.save(update_fields=["usable"])


class Migration(migrations.Migration):
    dependencies = [("survey", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="study",
            name="time_limit",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="The minutes that Prolific allows, at the latest sync.",
                null=True,
            ),
        ),
        migrations.RunPython(promote_surplus, migrations.RunPython.noop),
    ]
