"""What real runs have out joins their fabrics' state."""

from django.db import migrations


def write_outages(apps, schema_editor):
    outages = apps.get_model("topology", "Outage").objects
    actions = apps.get_model("runbooks", "Action").objects.filter(run__simulated=False)
    for action in actions.exclude(state__in=["undone", "final"]):
        run = action.run
        step = run.steps[action.step_index]
        if step.get("needs"):
            continue
        action.outage = outages.create(
            fabric_id=run.fabric_id,
            run_number=run.pk,
            revision_number=run.revision.number,
            targets=step["targets"],
            is_cordon=step.get("on_hosts", False),
            is_stuck=run.state == "rollback-failed",
            started_at=action.intended_at,
        )
        action.save(update_fields=["outage"])


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0002_outages")]

    operations = [migrations.RunPython(write_outages, migrations.RunPython.noop)]
