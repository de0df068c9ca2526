import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("modelruns", "0001_initial"),
        ("survey", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="provenance",
            field=models.JSONField(default=dict, help_text="The system's next, while it replaces."),
        ),
        migrations.AddField(
            model_name="run",
            name="replaces",
            field=models.BooleanField(
                default=False,
                help_text="The system has earlier candidates, which stay until it is whole.",
            ),
        ),
        migrations.CreateModel(
            name="Replacement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "candidates",
                    models.JSONField(help_text="Pairs of a text and its score, from the best."),
                ),
                ("problem", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="survey.item",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replacements",
                        to="modelruns.run",
                    ),
                ),
            ],
        ),
    ]
