from django.db import migrations


def move_to_the_outbox(apps, schema_editor):
    """Events that have yet to be routed or bundled, and deliveries that have yet to be made."""
    Outgoing = apps.get_model("server", "Outgoing")
    events = apps.get_model("tickets", "Outbox").objects.order_by("pk").values_list("pk", "is_routed", "due_at")
    queued = [Outgoing(kind="bundle" if routed else "event", key=pk, due_at=due_at) for pk, routed, due_at in events]
    unsent = apps.get_model("tickets", "Delivery").objects.exclude(due_at=None).order_by("pk")
    for pk, webhook, channel, due_at, tries in unsent.values_list("pk", "webhook", "channel", "due_at", "tries"):
        kind = "webhook" if webhook else "chat" if channel else "email"
        queued.append(Outgoing(kind=kind, key=pk, due_at=due_at, attempts=tries))
    Outgoing.objects.bulk_create(queued, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("tickets", "0004_hide_secrets_in_deliveries"), ("server", "0003_one_outbox")]

    operations = [
        migrations.RunPython(move_to_the_outbox, migrations.RunPython.noop),
        migrations.RemoveField(model_name="delivery", name="due_at"),
        migrations.DeleteModel(name="Outbox"),
    ]
