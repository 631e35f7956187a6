"""What a fabric can carry now: with its present faults, and with what real runs have out."""

from functools import lru_cache

import msgspec

from drills.overview.services.layouts import layout_by_digest, layout_of
from drills.runbooks.models import Action
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, FailureIndex, Scenario
from topology.core.verdict import Impact, judge
from topology.models import Fabric
from topology.services.answers import ask
from topology.services.engines import engine_by_digest, engine_of
from topology.services.faults import present_faults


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
    engine, healthy = engine_of(fabric.revision), fabric.revision.analysis.healthy_figures
    present, out = present_faults(fabric, engine.failures), _taken_out(fabric, engine.failures)
    scenario = present.failing(out.failed).emptying(out.emptied)
    pods = _pods(fabric.revision.snapshot_id, msgspec.json.encode(scenario, order="sorted"))
    if scenario == INTACT and healthy:
        impact = judge(healthy, healthy, engine.fabric.routing, fabric.floor)
    else:
        impact = ask(_impact, fabric.revision, (scenario, fabric.floor))
    return CapacityNow(
        impact=impact,
        floor=fabric.floor,
        doubt=fabric.caveat,
        faults=len(present.failed | present.slow_gbps.keys()),
        out=sorted([*out.failed, *(f"device:{host}" for host in out.emptied)]),
        pods=[each for each in pods if pod in ("", each.name)],
    )


def _taken_out(fabric: Fabric, failures: FailureIndex) -> Scenario:
    """A run that ended in a failed rollback still counts."""
    out = INTACT
    for action in Action.objects.out().filter(run__fabric=fabric, run__simulated=False).select_related("run"):
        targets = [failures.canonical(name) for name in action.step.targets if name in failures]
        if action.step.is_outage:
            out = out.failing(targets)
        elif action.step.on_hosts:
            out = out.emptying(name.removeprefix("device:") for name in targets)
    return out


def _impact(engine: Engine, question: tuple[Scenario, float]) -> Impact:
    """As thorough as a what-if, so that the two agree."""
    return engine.impact(*question, thorough=True)


@lru_cache(64)
def _pods(digest: str, encoded: bytes) -> list[PodCapacity]:
    engine, layout = engine_by_digest(digest), layout_by_digest(digest)
    if not layout.pods:
        return []
    scenario = msgspec.json.decode(encoded, type=Scenario)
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
                switches_down=sum(device.is_switch and device.name in down.devices for device in devices),
                links_down=len(links & down.links),
                links_slow=len(links & slow),
            )
        )
    return sorted(pods, key=lambda pod: (-pod.hosts_lost, -pod.hosts_degraded, -pod.links_down, -pod.links_slow))
