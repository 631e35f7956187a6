from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0009_long_calls")]

    operations = [
        migrations.AddField("connector", "test_due_at", models.DateTimeField(editable=False, null=True)),
        migrations.AddField("connector", "tested_at", models.DateTimeField(editable=False, null=True)),
        migrations.AddField("connector", "test_results", models.JSONField(default=list, editable=False)),
    ]
