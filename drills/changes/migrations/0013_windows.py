import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import drills.changes.models.plans
import fabricops.accounts.models


class Migration(migrations.Migration):
    dependencies = [
        ("changes", "0012_campaigns"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="occurrence_of",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="occurrences",
                to="changes.change",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="pauses",
            field=models.JSONField(
                blank=True, default=list, help_text="They divide the window into several. Each is a start and an end."
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="waves_before",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.CreateModel(
            name="Recurrence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "repeats",
                    models.CharField(
                        choices=[
                            ("daily", "daily"),
                            ("weekly", "weekly"),
                            ("monthly", "monthly"),
                            ("yearly", "yearly"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "until",
                    models.DateTimeField(blank=True, null=True, validators=[drills.changes.models.plans.validate_year]),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC", max_length=64, validators=[fabricops.accounts.models.validate_time_zone]
                    ),
                ),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("last_error", models.TextField(blank=True)),
                (
                    "change",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="recurrence", to="changes.change"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
    ]
