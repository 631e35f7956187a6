from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runbooks", "0010_connector_tests"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="ran_out_of_time",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="wave_s",
            field=models.FloatField(null=True),
        ),
    ]
