from django.db import migrations


def move_to_the_outbox(apps, schema_editor):
    """Silences that have yet to be set or removed."""
    Outgoing = apps.get_model("server", "Outgoing")
    unsent = apps.get_model("telemetry", "Silence").objects.exclude(due_at=None).values_list("pk", "due_at")
    queued = [Outgoing(kind="silence", key=pk, due_at=due_at) for pk, due_at in unsent]
    Outgoing.objects.bulk_create(queued, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("telemetry", "0001_initial"), ("server", "0003_one_outbox")]

    operations = [
        migrations.RunPython(move_to_the_outbox, migrations.RunPython.noop),
        migrations.RemoveField(model_name="silence", name="due_at"),
    ]
