from django.apps import AppConfig


class ChangesConfig(AppConfig):
    name = "drills.changes"

    def ready(self) -> None:
        from drills.changes.services.consents import consented_jobs
        from drills.changes.services.gate.approvals import held_approvals
        from drills.changes.services.planned import planned_work
        from drills.changes.services.planning import changes_reading
        from drills.changes.services.readings import read_before, take_source_read
        from drills.changes.services.rechecking import recheck_due, recheck_on_fabric
        from drills.changes.services.recurring import raise_occurrences
        from drills.changes.services.reserving import place_reservations, release_reservations
        from drills.changes.services.running import (
            check_before_wave,
            end_silences,
            finish_change,
            runs_of_earlier_windows,
        )
        from drills.changes.services.transitions import measure_changes, recheck_soon
        from drills.runbooks.services.actions import CONSENTED_JOBS, GATE
        from drills.runbooks.services.baselining import READ_BEFORE
        from drills.runbooks.services.connectors import CONNECTOR_CHANGED
        from drills.runbooks.services.lease import ROLLBACK_FAILED, RUN_FINISHED
        from drills.runbooks.services.stepping import EARLIER_RUNS
        from drills.telemetry.services.baselines import BASELINE_RETIRED
        from drills.telemetry.services.rules import RULE_CHANGED
        from drills.telemetry.services.sources import SOURCE_CHANGED, SOURCE_READERS
        from fabricops.accounts.services import PEOPLE_CHANGED
        from fabricops.server.duties import Duty, Lane, register_duties
        from fabricops.server.metrics import METRICS
        from fabricops.server.restore_hold import HELD_BY_A_RESTORE
        from fabricops.web.slots import fill_slot
        from topology.services.fabrics import FABRIC_CHANGED
        from topology.services.source_reads import SOURCE_READ
        from topology.services.state import PLANNED_WORK

        register_duties(
            Duty(recheck_due, Lane.INWARD), Duty(raise_occurrences, Lane.OUTWARD, pause_s=10)
        )
        GATE.register(check_before_wave)
        EARLIER_RUNS.register(runs_of_earlier_windows)
        CONSENTED_JOBS.register(consented_jobs)
        READ_BEFORE.register(read_before)
        SOURCE_READ.register(take_source_read)
        register_duties(
            Duty(release_reservations, Lane.OUTWARD, 5), Duty(place_reservations, Lane.OUTWARD, 5)
        )
        RUN_FINISHED.register(finish_change)
        ROLLBACK_FAILED.register(end_silences)
        FABRIC_CHANGED.register(recheck_on_fabric)
        for hook in (
            PEOPLE_CHANGED,
            CONNECTOR_CHANGED,
            SOURCE_CHANGED,
            RULE_CHANGED,
            BASELINE_RETIRED,
        ):
            hook.register(recheck_soon)
        SOURCE_READERS.register(changes_reading)
        PLANNED_WORK.register(planned_work)
        METRICS.register(measure_changes)
        HELD_BY_A_RESTORE.register(held_approvals)
        fill_slot("may-i", "changes/may_i_box.html")
        fill_slot("run-actions", "changes/run_actions.html")
