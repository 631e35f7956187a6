import msgspec
from django.db import migrations

from fabricops.audit.core.privacy import public_data


def hide_secrets(apps, schema_editor):
    """A webhook's body is a copy of its event, and can be read and sent again."""
    deliveries = apps.get_model("tickets", "Delivery").objects
    for delivery in list(deliveries.filter(webhook__isnull=False, event__subject_type__in=("connector", "user"))):
        payload = msgspec.json.decode(delivery.body)
        event = payload["data"]
        event["data"] = public_data(event["subject_type"], event["data"])
        deliveries.filter(pk=delivery.pk).update(body=msgspec.json.encode(payload).decode())


class Migration(migrations.Migration):
    dependencies = [("tickets", "0003_confirm_links_in_step")]

    operations = [migrations.RunPython(hide_secrets, migrations.RunPython.noop)]
