from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RunbooksConfig(AppConfig):
    name = "drills.runbooks"

    def ready(self) -> None:
        from drills.runbooks.services.connectors import run_due_tests
        from drills.runbooks.services.failed_rollbacks import banner_variables
        from drills.runbooks.services.full_disk import save_lost_abort
        from drills.runbooks.services.health import is_anything_out, measure_runs, obstacles_in_runs
        from drills.runbooks.services.late_arrivals import undo_late_arrivals
        from drills.runbooks.services.outages import read_ports_again, work_under_way
        from drills.runbooks.services.paging import send_pages
        from drills.runbooks.services.reconciler import (
            abort_restored_runs,
            held_runs_and_connectors,
            reconcile_runs,
            wake_due_runs,
        )
        from drills.runbooks.services.runbooks import install_shipped
        from drills.runbooks.services.scheduler import job_sources, read_due_job_lists
        from drills.telemetry.services.context import WORK_UNDER_WAY
        from fabricops.server.backups.restoring import AFTER_RESTORE
        from fabricops.server.duties import Duty, Lane, register_duties
        from fabricops.server.failures import LOST_WRITE
        from fabricops.server.health import UNDO_OBSTACLES
        from fabricops.server.metrics import METRICS
        from fabricops.server.restore_hold import HELD_BY_A_RESTORE
        from fabricops.server.standby import STANDBY_NEEDED
        from fabricops.web.slots import fill_slot
        from topology.services.state import JOB_SOURCES

        post_migrate.connect(install_shipped, sender=self)
        register_duties(
            # The executor itself leaves real runs alone while a restore is held.
            Duty(wake_due_runs, Lane.SAFETY, 0.25, runs_while_held=True, is_vital=True),
            Duty(
                reconcile_runs,
                Lane.SAFETY,
                0.25,
                runs_while_held=True,
                is_vital=True,
                in_standby=True,
            ),
            Duty(undo_late_arrivals, Lane.SAFETY, in_standby=True),
            Duty(send_pages, Lane.SAFETY, in_standby=True),
            Duty(read_due_job_lists, Lane.OUTWARD),
            Duty(run_due_tests, Lane.OUTWARD, 2),
            Duty(read_ports_again, Lane.OUTWARD, 10),
        )
        JOB_SOURCES.register(job_sources)
        WORK_UNDER_WAY.register(work_under_way)
        METRICS.register(measure_runs)
        UNDO_OBSTACLES.register(obstacles_in_runs)
        AFTER_RESTORE.register(abort_restored_runs)
        HELD_BY_A_RESTORE.register(held_runs_and_connectors)
        STANDBY_NEEDED.register(is_anything_out)
        LOST_WRITE.register(save_lost_abort)
        fill_slot("banners", "runbooks/failed_rollbacks.html", banner_variables)
