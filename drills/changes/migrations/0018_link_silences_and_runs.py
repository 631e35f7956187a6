from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("changes", "0017_automatic_reservations"),
        ("runbooks", "0013_signs_of_life"),
        ("telemetry", "0004_throughput_queries"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="runs",
            field=models.ManyToManyField(editable=False, related_name="+", to="runbooks.run"),
        ),
        migrations.AddField(
            model_name="change",
            name="silences",
            field=models.ManyToManyField(editable=False, related_name="+", to="telemetry.silence"),
        ),
    ]
