from django.db import migrations, models

from fabricops.common import clock


def start_the_time(apps, schema_editor):
    """What people have approved must hold after the upgrade, however long ago they logged in."""
    people = apps.get_model("accounts", "User").objects.exclude(oidc_subject="")
    people.update(confirmed_at=clock.now())


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_lapse_for_good")]

    operations = [
        migrations.AddField(
            "user", "confirmed_at", models.DateTimeField(editable=False, null=True)
        ),
        migrations.RunPython(start_the_time, migrations.RunPython.noop),
    ]
