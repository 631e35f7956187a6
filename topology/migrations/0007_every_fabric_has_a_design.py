from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("topology", "0006_steps_of_designs")]

    operations = [migrations.RemoveField(model_name="fabric", name="has_design")]
