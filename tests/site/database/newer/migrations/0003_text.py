from django.db import migrations, models


class Migration(migrations.Migration):
    """It alters a table whose new rows PostgreSQL has yet to check."""

    dependencies = [("newer", "0002_fill")]
    operations = [migrations.AddField("note", "text", models.TextField(default=""))]
