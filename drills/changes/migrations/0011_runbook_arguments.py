from django.db import migrations, models

import drills.changes.models.plans


class Migration(migrations.Migration):
    dependencies = [("changes", "0010_drop_tuning_columns")]

    operations = [
        migrations.AddField(
            model_name="change",
            name="arguments",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="The values that the runbook asks for, by name.",
                validators=[drills.changes.models.plans.validate_arguments],
            ),
        )
    ]
