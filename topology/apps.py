from django.apps import AppConfig
from django.db.models.signals import post_migrate


class TopologyConfig(AppConfig):
    name = "topology"

    def ready(self) -> None:
        from fabricops.server.duties import EXPIRERS, Duty, Lane, register_duties
        from fabricops.server.metrics import METRICS
        from topology.services.analysis import redo_outdated, wake_stalled
        from topology.services.answers import expire_answers, wake_stalled_questions
        from topology.services.expiring import expire_results
        from topology.services.history import wake_stalled_steps, watch_states
        from topology.services.insights import wake_stalled_insights
        from topology.services.metrics import measure_capacity, measure_sources
        from topology.services.source_reads import wake_due_sources
        from topology.services.uploads import expire_uploads

        post_migrate.connect(_after_migrating, sender=self)
        register_duties(
            Duty(redo_outdated, Lane.INWARD, 5, runs_while_held=True),
            Duty(wake_stalled, Lane.INWARD, 5, runs_while_held=True),
            Duty(wake_stalled_insights, Lane.INWARD, 5, runs_while_held=True),
            Duty(wake_stalled_questions, Lane.INWARD, 5, runs_while_held=True),
            Duty(watch_states, Lane.INWARD, 2, runs_while_held=True),
            Duty(wake_stalled_steps, Lane.INWARD, 5, runs_while_held=True),
            Duty(wake_due_sources, Lane.INWARD),
        )
        METRICS.register(measure_capacity, measure_sources)
        EXPIRERS.register(expire_uploads, expire_answers, expire_results)


def _after_migrating(**signal: object) -> None:
    from topology.services.upgrading import work_out_designs

    work_out_designs()
