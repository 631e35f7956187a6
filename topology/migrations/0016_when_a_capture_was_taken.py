from datetime import timedelta

from django.db import migrations, models
from django.db.models import F

import fabricops.common.clock


def bound_the_times(apps, schema_editor):
    """Whether a stored date named its zone is not known."""
    captures = apps.get_model("topology", "Capture").objects
    captures.update(taken_from=F("created_at"), taken_until=F("created_at"))
    dated = captures.exclude(captured_at=None).values_list("pk", "captured_at", "created_at")
    for pk, *times in list(dated):
        captures.filter(pk=pk).update(taken_from=min(times) - timedelta(hours=14), zone="unknown")


class Migration(migrations.Migration):
    dependencies = [("topology", "0015_only_proven_limits")]

    operations = [
        migrations.AddField("livesource", "lag_s", models.FloatField(default=0, editable=False)),
        migrations.AddField(
            "capture", "taken_from", models.DateTimeField(default=fabricops.common.clock.now)
        ),
        migrations.AddField(
            "capture", "taken_until", models.DateTimeField(default=fabricops.common.clock.now)
        ),
        migrations.AddField("capture", "zone", models.CharField(blank=True, max_length=10)),
        migrations.RunPython(bound_the_times, migrations.RunPython.noop),
    ]
