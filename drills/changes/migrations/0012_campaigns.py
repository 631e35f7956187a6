from django.db import migrations, models

import drills.changes.models.plans


class Migration(migrations.Migration):
    dependencies = [("changes", "0011_runbook_arguments")]

    operations = [
        migrations.AddField(
            model_name="change",
            name="target_version",
            field=models.CharField(
                blank=True, help_text="As the switches show it. Those that run it already are skipped.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="fixed_waves",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Each wave's targets. Empty asks the planner.",
                validators=[drills.changes.models.plans.validate_waves],
            ),
        ),
        migrations.AddField(
            model_name="change", name="versions_before", field=models.JSONField(default=dict, editable=False)
        ),
    ]
