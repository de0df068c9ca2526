"""Makes room for answers of every page, and for flags and events as data."""

from django.db import migrations, models

KINDS = "paused resumed closed reopened enlarged capped excluded restored erased"


class Migration(migrations.Migration):
    dependencies = [("survey", "0003_caps_slugs_decisions")]

    operations = [
        migrations.RemoveConstraint("rating", "one_rating_a_candidate"),
        migrations.RemoveIndex("visit", "comments"),
        migrations.RenameField("trial", "answers", "given"),
        migrations.RenameField("visit", "flags", "joined_flags"),
        migrations.RenameModel("Rating", "Answer"),
        migrations.AddField(
            "answer",
            "asked",
            models.CharField(
                blank=True,
                help_text="The criterion's name, or a closing question's column.",
                max_length=50,
            ),
        ),
        migrations.AddField("answer", "text", models.TextField(blank=True)),
        migrations.AlterField("answer", "value", models.PositiveSmallIntegerField(null=True)),
        migrations.AlterField(
            "answer",
            "position",
            models.PositiveSmallIntegerField(help_text="Of the candidate or question, from 1."),
        ),
        migrations.AlterField(
            "answer",
            "candidate",
            models.ForeignKey(
                "survey.candidate", models.RESTRICT, null=True, related_name="answers"
            ),
        ),
        migrations.AlterField(
            "answer",
            "trial",
            models.ForeignKey(
                "survey.trial", models.CASCADE, db_index=False, related_name="answers"
            ),
        ),
        migrations.AddField(
            "visit",
            "flags",
            models.JSONField(blank=True, default=list, help_text="Values of Flag."),
        ),
        migrations.AddField("event", "facts", models.JSONField(blank=True, default=dict)),
        migrations.AddField(
            "event",
            "kind",
            models.CharField(
                choices=[(kind, kind) for kind in KINDS.split()], default="", max_length=20
            ),
            preserve_default=False,
        ),
    ]
