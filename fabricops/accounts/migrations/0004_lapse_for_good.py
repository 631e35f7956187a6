from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_first_password_and_logins")]

    operations = [
        migrations.AddField("user", "gained_at", models.JSONField(default=dict, editable=False)),
    ]
