from django.apps import AppConfig


class SimulatorConfig(AppConfig):
    name = "drills.simulator"

    def ready(self) -> None:
        from drills.runbooks.services.connectors import BUILT_IN_CONNECTORS
        from drills.simulator.simulation import read_simulator, simulator_connector
        from drills.telemetry.services.series import SIMULATED_SAMPLES

        BUILT_IN_CONNECTORS.register(simulator_connector)
        SIMULATED_SAMPLES.register(read_simulator)
