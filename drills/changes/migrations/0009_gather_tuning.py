from django.db import migrations, models

import drills.changes.models.tuning

NAMES = (
    "abort_after_s",
    "step_time_limit",
    "errors_limit",
    "step_s",
    "stale_after_s",
    "baseline_s",
    "observe_s",
    "settle_timeout_s",
    "hold_s",
    "band_share",
    "band_sigmas",
    "min_level",
    "max_band_share",
    "min_samples",
    "max_gap_steps",
)


def gather(apps, schema_editor):
    changes = apps.get_model("changes", "Change").objects.using(schema_editor.connection.alias)
    for tuning in list(changes.values("pk", *NAMES)):
        changes.filter(pk=tuning.pop("pk")).update(tuning=tuning)


def spread(apps, schema_editor):
    changes = apps.get_model("changes", "Change").objects.using(schema_editor.connection.alias)
    for pk, tuning in list(changes.values_list("pk", "tuning")):
        changes.filter(pk=pk).update(**tuning)


class Migration(migrations.Migration):
    dependencies = [("changes", "0008_consents_in_advance")]

    operations = [
        migrations.AddField(
            model_name="change",
            name="tuning",
            field=models.JSONField(default=drills.changes.models.tuning.default_tuning, editable=False),
        ),
        migrations.RunPython(gather, spread),
    ]
