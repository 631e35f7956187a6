from django.db import migrations


def link_by_address(apps, schema_editor):
    """Until now they were found by the address of their change's page."""
    Change = apps.get_model("changes", "Change")
    change_at = {f"/changes/{pk}/": pk for pk in Change.objects.values_list("pk", flat=True)}
    for app, model, Link in (("runbooks", "run", Change.runs.through), ("telemetry", "silence", Change.silences.through)):
        rows = apps.get_model(app, model).objects.values_list("pk", "origin_url")
        links = [Link(change_id=change_at[url], **{f"{model}_id": pk}) for pk, url in rows if url in change_at]
        Link.objects.bulk_create(links, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("changes", "0018_link_silences_and_runs")]

    operations = [migrations.RunPython(link_by_address, migrations.RunPython.noop)]
