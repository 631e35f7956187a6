"""Connectors are bound to the fabrics that they have worked on, and live runs are pinned to their connectors."""

import msgspec
from django.db import migrations

from drills.runbooks.core.pinning import pin_of


def connectors_in(steps):
    return {step["connector"] for step in steps if "connector" in step}


def bind_connectors(apps, schema_editor):
    worked, planned = set(apps.get_model("triage", "Probe").objects.values_list("connector", "fabric")), set()
    acted = apps.get_model("runbooks", "Action").objects.values("run")
    runs = apps.get_model("runbooks", "Run").objects.filter(simulated=False, pk__in=acted)
    for steps, fabric in runs.values_list("steps", "fabric").iterator():
        worked |= {(name, fabric) for name in connectors_in(steps)}
    changes = apps.get_model("changes", "Change").objects.exclude(state="cancelled")
    for steps, fabric in changes.values_list("steps", "fabric").iterator():
        planned |= {(name, fabric) for name in connectors_in(steps)}
    in_use = set(apps.get_model("topology", "Fabric").objects.filter(archived_at=None).values_list("pk", flat=True))

    for connector in apps.get_model("runbooks", "Connector").objects.all():
        fabrics = {fabric for name, fabric in worked if name == connector.name} | {connector.fabric_id} - {None}
        if not fabrics:
            # A plan may name the wrong connector, so plans count only where they agree.
            guessed = {fabric for name, fabric in planned if name == connector.name} or in_use
            fabrics = guessed if len(guessed) == 1 else set()
        connector.fabrics.set(fabrics)


def pin_runs(apps, schema_editor):
    connectors = apps.get_model("runbooks", "Connector").objects.all()
    pins = {each.name: msgspec.to_builtins(pin_of(each.driver, each.settings)) for each in connectors}
    runs = apps.get_model("runbooks", "Run").objects
    watched = apps.get_model("runbooks", "Action").objects.filter(probe_until__isnull=False).values("run")
    for run in runs.filter(finished_at=None) | runs.filter(pk__in=watched):
        run.pins = {name: pins[name] for name in connectors_in(run.steps) & pins.keys()}
        run.save(update_fields=["pins"])
    changes = apps.get_model("changes", "Change").objects.exclude(run=None)
    for run_id, steps in list(changes.values_list("run", "rollback_steps")):
        runs.filter(pk=run_id).update(rollback_steps=steps)


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0004_rollbacks"), ("changes", "0003_index_outcomes"), ("triage", "0001_initial")]

    operations = [
        migrations.RunPython(bind_connectors, migrations.RunPython.noop),
        migrations.RunPython(pin_runs, migrations.RunPython.noop),
    ]
