from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "fabricops.audit"

    def ready(self) -> None:
        from fabricops.audit.sealing import seal_events
        from fabricops.server.duties import Duty, Lane, register_duties

        register_duties(Duty(seal_events, Lane.INWARD, runs_while_held=True))
