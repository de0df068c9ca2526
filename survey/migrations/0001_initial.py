import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.PositiveSmallIntegerField()),
                ("seconds", models.FloatField()),
                (
                    "focus_losses",
                    models.PositiveSmallIntegerField(
                        help_text="None without our script.", null=True
                    ),
                ),
                ("scripted", models.BooleanField(default=False)),
                (
                    "answers",
                    models.JSONField(
                        blank=True, help_text="On pages without candidates.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("design_data", models.JSONField()),
                (
                    "participants",
                    models.PositiveIntegerField(help_text="Usable participants wanted."),
                ),
                (
                    "max_completions",
                    models.PositiveIntegerField(help_text="Cap on people who must be paid."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
                ("simulation", models.JSONField(blank=True, null=True)),
                ("arrivals", models.PositiveIntegerField(default=0)),
                ("held", models.PositiveIntegerField(default=0)),
                ("usable", models.PositiveIntegerField(default=0)),
                ("completions", models.PositiveIntegerField(default=0)),
                (
                    "rehearses",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsal",
                        to="survey.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("target", models.TextField(blank=True)),
                ("source", models.TextField(blank=True)),
                (
                    "dropped",
                    models.TextField(blank=True, help_text="Why participants do not see it."),
                ),
                (
                    "coverage",
                    models.PositiveIntegerField(default=0, help_text="Held and usable places."),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="survey.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("by", models.CharField(blank=True, max_length=150)),
                ("text", models.TextField()),
                (
                    "departs",
                    models.BooleanField(help_text="Whether it departs from the plan at launch."),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="survey.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "options",
                    models.JSONField(blank=True, help_text="None if made elsewhere.", null=True),
                ),
                ("provenance", models.JSONField(blank=True, default=dict)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="survey.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failures",
                        to="survey.item",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failures",
                        to="survey.system",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField()),
                ("text", models.TextField()),
                ("score", models.FloatField(blank=True, null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidates",
                        to="survey.item",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidates",
                        to="survey.system",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("value", models.PositiveSmallIntegerField()),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="ratings",
                        to="survey.candidate",
                    ),
                ),
                (
                    "trial",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="survey.trial",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "token",
                    models.CharField(
                        help_text="The secret in its link.", max_length=32, unique=True
                    ),
                ),
                (
                    "identity",
                    models.CharField(
                        help_text="What tells a return from an arrival.", max_length=200
                    ),
                ),
                (
                    "referral",
                    models.JSONField(
                        blank=True, default=dict, help_text="From the recruiter's link."
                    ),
                ),
                ("code", models.CharField(max_length=20)),
                (
                    "plan",
                    models.JSONField(help_text="Its pages and their sliders, in the order shown."),
                ),
                ("step", models.PositiveSmallIntegerField(default=0, help_text="Pages submitted.")),
                (
                    "place",
                    models.CharField(
                        choices=[("held", "Held"), ("used", "Used"), ("released", "Released")],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("passed_check", models.BooleanField(default=False)),
                ("flags", models.CharField(blank=True, max_length=100)),
                ("comment", models.TextField(blank=True)),
                (
                    "exclusion",
                    models.TextField(blank=True, help_text="Why the main analysis leaves it out."),
                ),
                (
                    "surplus",
                    models.BooleanField(
                        default=False, help_text="Finished after losing its place."
                    ),
                ),
                ("consent_hash", models.CharField(max_length=64)),
                ("consented_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="survey.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="trial",
            name="visit",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trials",
                to="survey.visit",
            ),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_system_a_name"),
        ),
        migrations.AddConstraint(
            model_name="failure",
            constraint=models.UniqueConstraint(fields=("item", "system"), name="one_failure"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(
                fields=("item", "system", "rank"), name="one_candidate_a_rank"
            ),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                fields=("trial", "candidate"), name="one_rating_a_candidate"
            ),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.CheckConstraint(
                condition=models.Q(("value__lte", 100)), name="rating_within_scale"
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                condition=models.Q(("place", "held")), fields=["study", "expires_at"], name="holds"
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                condition=models.Q(("comment", ""), _negated=True),
                fields=["study", "number"],
                name="comments",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(
                fields=("study", "number"), name="one_visit_a_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(
                fields=("study", "identity"), name="one_visit_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("visit", "step"), name="one_trial_a_step"),
        ),
    ]
