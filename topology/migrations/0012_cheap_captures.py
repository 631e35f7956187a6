from django.db import migrations, models

STATES = [("running", "Running"), ("done", "Done"), ("failed", "Failed"), ("deferred", "Deferred")]


class Migration(migrations.Migration):
    dependencies = [("topology", "0011_capacity_history")]

    operations = [
        # The column keeps its name and its values.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("snapshot", "document", "whole"),
                migrations.AlterField("snapshot", "whole", models.TextField(db_column="document")),
            ]
        ),
        migrations.AddField(
            "snapshot",
            "base",
            models.ForeignKey(null=True, on_delete=models.PROTECT, related_name="+", to="topology.snapshot"),
        ),
        migrations.AddField("snapshot", "delta", models.BinaryField(null=True)),
        migrations.AddField("capture", "fingerprint", models.CharField(blank=True, max_length=64)),
        migrations.AddField("capture", "out_for_runs", models.JSONField(default=list)),
        migrations.AddField("capture", "renewed_at", models.DateTimeField(null=True)),
        migrations.AddField("capture", "alike", models.JSONField(default=list)),
        migrations.AddField("designstep", "is_passing", models.BooleanField(default=False)),
        migrations.AddField("designstep", "is_superseded", models.BooleanField(default=False)),
        migrations.AlterField(
            "analysis", "state", models.CharField(choices=STATES, db_index=True, default="running", max_length=20)
        ),
        migrations.AlterField(
            "insights", "state", models.CharField(choices=STATES, db_index=True, default="running", max_length=20)
        ),
    ]
