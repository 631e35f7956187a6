import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("changes", "0013_windows"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("wave", models.PositiveIntegerField()),
                ("connector", models.CharField(max_length=40)),
                ("sent_order", models.JSONField()),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField()),
                ("is_placed", models.BooleanField(default=False)),
                ("due_at", models.DateTimeField(db_index=True)),
                ("last_error", models.TextField(blank=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reservations", to="changes.change"
                    ),
                ),
            ],
            options={
                "ordering": ["wave"],
                "constraints": [models.UniqueConstraint(fields=("change", "wave"), name="one_reservation_a_wave")],
            },
        ),
    ]
