"""A modelled fabric as a driver and as a source of throughput. No device is touched."""

import random

from drills.changes.core.prediction import workload_gbps
from drills.runbooks.core.driver import Driver, Observation, Operation, Order, Readout
from drills.simulator.models import SimulatedOutage
from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.models import Series
from fabricops.common import clock
from topology.core.failures import Scenario
from topology.core.refs import devices_in
from topology.services.answers import remembered
from topology.services.engines import engine_by_digest, engine_of
from topology.services.state import state_of

# Assumptions, not measurements: docs/drills.md lists them.
CONVERGENCE_S = 2
CONVERGING_SHARE = 0.85
NOISE_SHARE = 0.004


# Takes things out of a modelled fabric. No device is touched.


class SimulatorDriver(Driver):
    def operation(self, name: str) -> Operation:
        return Operation()

    def describe(self, order: Order) -> list[str]:
        return [
            f"simulate {order.operation} on {', '.join(target.name for target in order.targets)}"
        ]

    def apply(self, order: Order) -> None:
        SimulatedOutage.objects.create(action_id=order.action_id, started_at=clock.now())

    def undo(self, order: Order) -> None:
        SimulatedOutage.objects.filter(action=order.action_id, ended_at=None).update(
            ended_at=clock.now()
        )

    def probe(self, order: Order) -> Observation:
        if SimulatedOutage.objects.filter(action=order.action_id, ended_at=None).exists():
            return Observation("applied", "The simulator shows it so.")
        return Observation("absent", "The simulator shows it in service.")

    def read(self, order: Order) -> Readout:
        return Readout(ok=True, output="Assumed: the simulator models capacity only.")


def simulator_connector() -> list[tuple[str, type[Driver]]]:
    return [("simulator", SimulatorDriver)]


# Simulated throughput: the capacity model's, with a convergence delay and a little noise.


def read_simulator(series: Series, start: float, end: float) -> list[TracePoint]:
    run = series.run
    present, failures = state_of(run.fabric).broken, engine_of(run.revision).failures
    # The run keeps the design that it began with.
    slow_gbps = {name: gbps for name, gbps in present.slow_gbps.items() if name in failures}
    present = Scenario(frozenset(name for name in present.failed if name in failures), slow_gbps)
    outages = list(
        SimulatedOutage.objects.filter(action__in=run.actions.all()).select_related("action")
    )
    for outage in outages:
        outage.action.run = run
    samples = []
    for count in range(round((end - start) / series.step_s) + 1):
        at = round(start + count * series.step_s, 3)
        noise = random.Random(f"{series.pk}:{at}").uniform(-2 * NOISE_SHARE, 2 * NOISE_SHARE)
        samples.append(
            TracePoint(
                at, _throughput(run.revision.snapshot_id, present, outages, at) * (1 + noise)
            )
        )
    return samples


def _throughput(
    digest: str, scenario: Scenario, outages: list[SimulatedOutage], at: float
) -> float:
    is_converging = False
    for outage in outages:
        since = at - outage.started_at.timestamp()
        # Traffic returns to a restored path only once routes have converged again.
        if since < 0 or (outage.ended_at and at >= outage.ended_at.timestamp() + CONVERGENCE_S):
            continue
        step = outage.action.step
        if step.needs:
            continue
        if step.on_hosts:
            scenario = scenario.emptying(devices_in(step.targets))
        else:
            scenario = scenario.failing(step.targets)
            is_converging |= since < CONVERGENCE_S
    return _modelled(digest, scenario) * (CONVERGING_SHARE if is_converging else 1)


@remembered
def _modelled(digest: str, scenario: Scenario) -> float:
    gbps = workload_gbps(engine_by_digest(digest), scenario)
    if gbps is None:
        raise TelemetryError("A link has no rate, so the simulator cannot model throughput.")
    return gbps
