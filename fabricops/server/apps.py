from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "fabricops.server"

    def ready(self) -> None:
        from fabricops.audit.services import PUBLISHERS
        from fabricops.server.duties import (
            EXPIRERS,
            Duty,
            Lane,
            expire_all,
            expire_sessions,
            register_duties,
        )
        from fabricops.server.health import (
            beat_as_reconciler,
            expire_pulses,
            send_heartbeat,
            send_pulses,
            watch_readiness,
        )
        from fabricops.server.logs import log_event
        from fabricops.server.metrics import METRICS, measure_server

        register_duties(
            Duty(beat_as_reconciler, Lane.SAFETY, 10, runs_while_held=True, in_standby=True),
            Duty(send_pulses, Lane.SAFETY, 10, runs_while_held=True),
            Duty(send_heartbeat, Lane.SAFETY, 10),
            Duty(watch_readiness, Lane.SAFETY, runs_while_held=True, only_in_web=True),
            Duty(expire_all, Lane.INWARD, 600),
        )
        EXPIRERS.register(expire_sessions, expire_pulses)
        METRICS.register(measure_server)
        PUBLISHERS.register(log_event)
