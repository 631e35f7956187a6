from typing import Any

from django.db import migrations, models


def confirm_links_in_step(apps: Any, schema_editor: Any) -> None:
    """Those that were written to already, and those whose ticket FabricOps creates."""
    is_created = models.Q(key="") | models.Q(create_sent_at__isnull=False)
    tickets = apps.get_model("tickets", "Ticket").objects
    tickets.filter(is_created | models.Q(synced_at__isnull=False)).update(is_confirmed=True)


class Migration(migrations.Migration):
    dependencies = [("tickets", "0002_confirm_links")]

    operations = [migrations.RunPython(confirm_links_in_step, migrations.RunPython.noop)]
