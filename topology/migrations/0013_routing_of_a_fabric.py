from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("topology", "0012_cheap_captures"),
    ]

    operations = [
        migrations.AddField(
            model_name="fabric",
            name="routing",
            field=models.CharField(
                blank=True,
                choices=[
                    ("adaptive", "Adaptive, as with ar_updn and ar_ftree"),
                    ("static", "Static, as with minhop, updn and ftree"),
                    ("ecmp", "ECMP, as on Ethernet"),
                ],
                help_text="If empty, what the fabric's files say. Where they do not, InfiniBand is judged both as static and as adaptive.",
                max_length=20,
            ),
        ),
    ]
