from typing import Any

from django.db import migrations


def name_owners_of_plans(apps: Any, schema_editor: Any) -> None:
    """Under the names that they have now, which are those in each hash that still holds."""
    changes = apps.get_model("changes", "Change").objects
    fields = ("pk", "rollback_owner", "rollback_owner__username", "decision_owner", "decision_owner__username")
    for pk, first, first_name, second, second_name in list(changes.values_list(*fields)):
        names = {str(user): name for user, name in ((first, first_name), (second, second_name)) if user}
        changes.filter(pk=pk).update(owner_names=names)


def name_owners_of_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("topology", "Job").objects
    consents = apps.get_model("changes", "Consent").objects
    of_jobs = consents.filter(subject__startswith="job:")
    for pk, fabric, subject in list(of_jobs.values_list("pk", "change__fabric", "subject")):
        named = jobs.filter(fabric=fabric, name=subject.removeprefix("job:")).order_by("pk")
        job = named.filter(ended_at=None).last() or named.last()
        consents.filter(pk=pk).update(owner=job.owner if job else "")


class Migration(migrations.Migration):
    dependencies = [("changes", "0004_standing_authority")]

    operations = [
        migrations.RunPython(name_owners_of_plans, migrations.RunPython.noop),
        migrations.RunPython(name_owners_of_jobs, migrations.RunPython.noop),
    ]
