from django.apps import AppConfig


class TriageConfig(AppConfig):
    name = "drills.triage"

    def ready(self) -> None:
        from drills.changes.services.readings import COUNTERS_PASTED, READ_COUNTERS
        from drills.changes.services.throughput import FABRIC_THROUGHPUT
        from drills.runbooks.services.final_readings import MORE_EVIDENCE
        from drills.telemetry.services.outputs import OUTPUT_WITHDRAWN
        from drills.telemetry.services.sources import SOURCE_READERS
        from drills.triage.services.assessing import (
            assess_without,
            monitorings_reading,
            publish_due_assessments,
        )
        from drills.triage.services.counter_source import (
            COUNTERS,
            keep_counters,
            note_sweep,
            read_counters,
        )
        from drills.triage.services.port_source import PROMETHEUS
        from drills.triage.services.probes import start_due_rounds
        from drills.triage.services.run_counters import counter_evidence
        from drills.triage.services.throughput import fabric_throughput
        from fabricops.server.duties import Duty, Lane, register_duties
        from topology.core.sources import register
        from topology.services.observations import TOOL_OUTPUT_SEEN

        register(PROMETHEUS)
        register(COUNTERS)
        TOOL_OUTPUT_SEEN.register(keep_counters)
        READ_COUNTERS.register(read_counters)
        COUNTERS_PASTED.register(note_sweep)
        OUTPUT_WITHDRAWN.register(assess_without)
        SOURCE_READERS.register(monitorings_reading)
        FABRIC_THROUGHPUT.register(fabric_throughput)
        MORE_EVIDENCE.register(counter_evidence)
        register_duties(
            Duty(publish_due_assessments, Lane.INWARD, 2), Duty(start_due_rounds, Lane.INWARD, 5)
        )
