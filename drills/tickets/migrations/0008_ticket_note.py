from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tickets", "0007_plan_fields")]

    operations = [
        migrations.AlterModelTable("Milestone", "tickets_milestone"),
        migrations.RenameModel("Milestone", "TicketNote"),
    ]
