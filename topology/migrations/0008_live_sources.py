from django.db import migrations, models


def from_netbox_sources(apps, schema_editor):
    for source in apps.get_model("topology", "LiveSource").objects.all():
        source.settings = {name: getattr(source, name) for name in ("url", "token_variable", "site", "tag")}
        source.every_s = source.every_minutes and 60 * source.every_minutes
        source.outcome = "failed" if source.last_error else "good" if source.read_at else "unread"
        source.save(update_fields=["settings", "every_s", "outcome"])


class Migration(migrations.Migration):
    dependencies = [("topology", "0007_every_fabric_has_a_design")]

    operations = [
        migrations.RenameModel("NetBoxSource", "LiveSource"),
        migrations.RenameField("livesource", "error", "last_error"),
        migrations.AddField("livesource", "kind", models.CharField(max_length=20, default="netbox"), False),
        migrations.AddField("livesource", "settings", models.JSONField(blank=True, default=dict)),
        migrations.AddField("livesource", "every_s", models.PositiveIntegerField(null=True)),
        migrations.AddField("livesource", "outcome", models.CharField(max_length=10, default="unread")),
        migrations.RunPython(from_netbox_sources),
    ]
