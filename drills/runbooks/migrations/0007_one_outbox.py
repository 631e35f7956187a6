from django.db import migrations


def move_to_the_outbox(apps, schema_editor):
    """Pages that have yet to be sent."""
    Outgoing = apps.get_model("server", "Outgoing")
    unsent = apps.get_model("runbooks", "Page").objects.exclude(due_at=None).values_list("pk", "due_at", "attempts")
    queued = [Outgoing(kind="page", key=pk, due_at=due_at, attempts=attempts) for pk, due_at, attempts in unsent]
    Outgoing.objects.bulk_create(queued, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0006_readings_before_actions"), ("server", "0003_one_outbox")]

    operations = [
        migrations.RunPython(move_to_the_outbox, migrations.RunPython.noop),
        migrations.RemoveField(model_name="page", name="attempts"),
        migrations.RemoveField(model_name="page", name="due_at"),
    ]
