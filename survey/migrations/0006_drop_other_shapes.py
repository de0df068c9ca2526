from django.db import migrations, models

EXCLUSIONS = [
    ("failed a check", "Failed Check"),
    ("screened out by a question", "Screened Out"),
    ("speeding", "Speeding"),
    ("straight-lining", "Straight Lining"),
    ("scripted input", "Scripted"),
    ("by the researcher", "By Researcher"),
]


class Migration(migrations.Migration):
    dependencies = [("survey", "0005_fill_answers_and_facts")]

    operations = [
        migrations.RemoveField("trial", "given"),
        migrations.RemoveField("visit", "comment"),
        migrations.RemoveField("visit", "joined_flags"),
        migrations.RemoveField("event", "text"),
        migrations.RemoveField("event", "departs"),
        migrations.AlterField(
            "visit", "exclusion", models.TextField(blank=True, choices=EXCLUSIONS)
        ),
        migrations.AlterField(
            "visit",
            "plan",
            models.JSONField(help_text="Its pages and their candidates, in the order shown."),
        ),
        migrations.AddConstraint(
            "answer",
            models.UniqueConstraint(fields=("trial", "asked", "position"), name="one_answer"),
        ),
        migrations.AddIndex(
            "answer",
            models.Index(
                condition=models.Q(("asked", "comment")), fields=["trial"], name="comments"
            ),
        ),
    ]
