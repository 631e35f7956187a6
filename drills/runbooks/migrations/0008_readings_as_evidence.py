from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0007_one_outbox")]

    operations = [
        migrations.AlterField(
            model_name="evidence",
            name="kind",
            field=models.CharField(
                choices=[
                    ("check", "Check"),
                    ("signal", "Signal"),
                    ("alarm", "Alarm"),
                    ("table", "Table"),
                    ("before", "Before"),
                    ("links-after", "Links After"),
                    ("versions-after", "Versions After"),
                    ("errors-after", "Errors After"),
                ],
                max_length=20,
            ),
        ),
    ]
