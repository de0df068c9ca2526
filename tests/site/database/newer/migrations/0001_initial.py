from django.db import migrations, models


class Migration(migrations.Migration):
    """It has a foreign key, so Django by itself would commit it before recording it."""

    dependencies = [("survey", "0001_initial")]
    operations = [
        migrations.CreateModel(
            "Note",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("study", models.ForeignKey("survey.Study", models.CASCADE)),
            ],
        )
    ]
