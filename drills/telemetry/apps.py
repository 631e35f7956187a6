from django.apps import AppConfig
from django.db.models.signals import post_migrate


class TelemetryConfig(AppConfig):
    name = "drills.telemetry"

    def ready(self) -> None:
        from drills.telemetry.services.alerts import sync_alerts
        from drills.telemetry.services.baselines import retire_baselines_of
        from drills.telemetry.services.outputs import OUTPUT_WITHDRAWN
        from drills.telemetry.services.rereading import read_outputs_again
        from drills.telemetry.services.series import expire_samples
        from drills.telemetry.services.silences import send_silences
        from drills.telemetry.services.slos import read_due_slos
        from fabricops.server.duties import EXPIRERS, Duty, Lane, register_duties

        post_migrate.connect(read_outputs_again, sender=self)
        register_duties(Duty(read_due_slos, Lane.OUTWARD, 2), Duty(send_silences, Lane.OUTWARD))
        register_duties(Duty(sync_alerts, Lane.OUTWARD, 2))
        OUTPUT_WITHDRAWN.register(retire_baselines_of)
        EXPIRERS.register(expire_samples)
