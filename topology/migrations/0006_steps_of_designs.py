"""Each fabric's captures become the steps of its design. `services/upgrading.py` works the designs out afterwards."""

from django.db import migrations
from django.db.models import Max


def write_steps(apps, schema_editor):
    for fabric in apps.get_model("topology", "Fabric").objects.all():
        newest = fabric.newest_revision.capture
        if fabric.has_design:
            earlier = [fabric.working_revision.capture_id]
        else:
            earlier = fabric.revisions.order_by("id").values_list("capture", flat=True)
        for capture_id in [*(each for each in dict.fromkeys(earlier) if each != newest.pk), newest.pk]:
            fabric.design_steps.create(kind="capture", capture_id=capture_id, same_fabric=fabric.has_design)
        _date_overlays(fabric)
        _source_faults(apps, fabric, newest)
        times = fabric.jobs.filter(scheduler="").aggregate(Max("started_at"), Max("ended_at")).values()
        fabric.jobs_listed_at = max(filter(None, times), default=None)
        fabric.save(update_fields=["jobs_listed_at"])


def _date_overlays(fabric):
    for overlay in fabric.overlays.all():
        overlay.revision_number = fabric.revisions.filter(created_at__lte=overlay.created_at).count()
        overlay.save(update_fields=["revision_number"])


def _source_faults(apps, fabric, newest):
    """A fault that a person cleared since the newest capture stays cleared."""
    events = apps.get_model("audit", "Event").objects.filter(action="fault.cleared", subject_id=fabric.pk)
    by_hand = {data.get("fault") for data in events.values_list("data", flat=True)}
    drift = fabric.faults.filter(origin="drift")
    drift.filter(cleared_at=None).update(capture=newest, seen_by=newest.filename)
    for fault in drift.filter(cleared_at__gte=newest.created_at):
        if fault.pk in by_hand:
            drift.filter(pk=fault.pk).update(capture=newest, seen_by=newest.filename, dismissed=True)


class Migration(migrations.Migration):
    dependencies = [("topology", "0005_state"), ("audit", "0001_initial")]

    operations = [migrations.RunPython(write_steps, migrations.RunPython.noop)]
