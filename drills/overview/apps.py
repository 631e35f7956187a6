from django.apps import AppConfig


class OverviewConfig(AppConfig):
    name = "drills.overview"

    def ready(self) -> None:
        from drills.overview.services.load import measured_load, wake_due_readings
        from drills.overview.services.preloading import preload_fabrics
        from fabricops.server.duties import Duty, Lane, register_duties
        from fabricops.web.slots import fill_slot
        from topology.services.whatif import MEASURED_LOAD

        register_duties(
            Duty(preload_fabrics, Lane.INWARD, 5, runs_while_held=True, only_in_web=True)
        )
        register_duties(Duty(wake_due_readings, Lane.INWARD, 5))
        MEASURED_LOAD.register(measured_load)
        fill_slot("port-box", "overview/port_box.html")
