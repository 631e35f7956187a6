from django.db import migrations, models

import fabricops.common.clock


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0002_restore"),
    ]

    operations = [
        migrations.CreateModel(
            name="Outgoing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("key", models.BigIntegerField()),
                ("due_at", models.DateTimeField(default=fabricops.common.clock.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "key"), name="queued_once")],
            },
        ),
    ]
