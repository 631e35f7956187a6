from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0008_readings_as_evidence")]

    operations = [migrations.AddField(model_name="action", name="long_call", field=models.JSONField(null=True))]
