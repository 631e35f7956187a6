from django.db import migrations, models


def mark_first_password(apps, schema_editor):
    """The admin whom `serve` made, unless they have changed their password or the site is a demo."""
    events = apps.get_model("audit", "Event").objects.filter(subject_type="user")
    generated = events.filter(action="user.created", actor=None)
    if generated.filter(summary="Created author as operator").exists():
        return
    first = generated.filter(summary="Created admin as admin").values("subject_id")
    changed = events.filter(action="user.password_changed").values("subject_id")
    users = apps.get_model("accounts", "User").objects
    users.filter(pk__in=first).exclude(pk__in=changed).update(must_change_password=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_single_sign_on"), ("audit", "0001_initial")]

    operations = [
        migrations.AddField("user", "must_change_password", models.BooleanField(default=False, editable=False)),
        migrations.AddField("user", "login_epoch", models.PositiveIntegerField(default=0, editable=False)),
        migrations.RunPython(mark_first_password, migrations.RunPython.noop),
    ]
