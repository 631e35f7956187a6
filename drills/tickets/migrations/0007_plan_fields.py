from django.db import migrations, models

from drills.tickets.models.connections import validate_plan_fields, validate_risks

HELP = "Where they differ from the defaults."


class Migration(migrations.Migration):
    dependencies = [("tickets", "0006_channels_hear_of_risks")]

    operations = [
        migrations.AddField(
            "connection",
            "plan_fields",
            models.JSONField(blank=True, default=dict, help_text=HELP, validators=[validate_plan_fields]),
        ),
        migrations.AddField(
            "connection",
            "risks",
            models.JSONField(blank=True, default=dict, help_text=HELP, validators=[validate_risks]),
        ),
        migrations.AddField("ticket", "filled_for", models.CharField(blank=True, editable=False, max_length=64)),
        migrations.AddField("ticket", "fields_warning", models.TextField(blank=True, editable=False)),
        migrations.AddField("ticket", "own_fields", models.JSONField(default=dict, editable=False)),
        migrations.AddField("ticket", "own_items", models.JSONField(default=list, editable=False)),
    ]
