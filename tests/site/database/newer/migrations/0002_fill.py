from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("newer", "0001_initial")]
    operations = [
        migrations.RunSQL("INSERT INTO newer_note (study_id) SELECT id FROM survey_study")
    ]
