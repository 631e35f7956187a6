"""Apart from the copying, as PostgreSQL may refuse to alter a table whose rows the same transaction has changed."""

from django.db import migrations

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


class Migration(migrations.Migration):
    dependencies = [("changes", "0009_gather_tuning")]

    operations = [migrations.RemoveField(model_name="change", name=name) for name in NAMES]
