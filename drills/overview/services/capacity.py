"""What a fabric can carry now: with its present faults, and with what real runs have out."""

import msgspec

from drills.overview.services.layouts import layout_by_digest, layout_of
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.verdict import Impact, judge
from topology.models import Fabric
from topology.services.answers import ask, remembered
from topology.services.engines import engine_by_digest
from topology.services.state import state_of


class PodCapacity(msgspec.Struct, frozen=True):
    name: str
    hosts: int
    hosts_lost: int = 0
    hosts_degraded: int = 0
    switches_down: int = 0
    # Those with an end in the pod.
    links_down: int = 0
    links_slow: int = 0


class CapacityNow(msgspec.Struct, frozen=True):
    """Modelled, and judged against the intact fabric with the same hosts emptied."""

    impact: Impact
    floor: float
    # Why the topology, and so all of this, cannot be trusted.
    doubt: str
    faults: int
    # What real runs have, or may have, taken out or emptied. A rehearsal takes nothing out.
    out: list[str]
    # The worst first.
    pods: list[PodCapacity]


def capacity_now(fabric: Fabric, pod: str = "") -> CapacityNow:
    """The figures are always the whole fabric's; `pod` chooses among the pods."""
    layout_of(fabric).devices_in(pod)
    state, healthy = state_of(fabric), fabric.revision.analysis.healthy_figures
    engine, scenario = state.engine, state.present
    pods = _pods(fabric.revision.snapshot_id, scenario)
    if scenario == INTACT and healthy:
        impact = judge(healthy, healthy, engine.fabric.routing, fabric.floor)
    else:
        impact = ask(_impact, fabric.revision, (scenario, fabric.floor))
    return CapacityNow(
        impact=state.shown(impact),
        floor=fabric.floor,
        doubt=state.caveat,
        faults=len({fault.name for fault in state.faults}),
        out=sorted({name for outage in state.outages for name in outage.targets}),
        pods=[each for each in pods if pod in ("", each.name)],
    )


def _impact(engine: Engine, question: tuple[Scenario, float]) -> Impact:
    """As thorough as a what-if, so that the two agree."""
    return engine.impact(*question, thorough=True)


@remembered
def _pods(digest: str, scenario: Scenario) -> list[PodCapacity]:
    engine, layout = engine_by_digest(digest), layout_by_digest(digest)
    if not layout.pods:
        return []
    down, harmed = engine.failures.down(scenario.failed), engine.affected_hosts(scenario)
    slow = {engine.failures.link_indexes[name] for name in scenario.slow_gbps}
    pods = []
    for pod, devices in layout.pods.items():
        names = {device.name for device in devices}
        links = {index for name in names for index in engine.failures.links_of[name]}
        pods.append(
            PodCapacity(
                pod,
                hosts=sum(device.role == "compute" for device in devices),
                hosts_lost=len(names & harmed.lost),
                hosts_degraded=len(names & harmed.degraded),
                switches_down=sum(
                    device.is_switch and device.name in down.devices for device in devices
                ),
                links_down=len(links & down.links),
                links_slow=len(links & slow),
            )
        )
    return sorted(
        pods,
        key=lambda pod: (-pod.hosts_lost, -pod.hosts_degraded, -pod.links_down, -pod.links_slow),
    )
