from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("simulator", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Outage", "simulator_outage"),
        migrations.RenameModel("Outage", "SimulatedOutage"),
    ]
