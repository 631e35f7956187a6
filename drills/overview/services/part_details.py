"""One device or one cable: what it is, what shares it, and what is known to be wrong with it."""

from collections.abc import Collection

import msgspec

from drills.overview.services.layouts import layout_of
from drills.triage.core.cases import RECOMMENDATIONS
from drills.triage.models import Case
from topology.core.fabric import Device, Needs
from topology.core.refs import need_refs
from topology.models import Fabric
from topology.services.state import state_of

MOST_SHOWN = 12
URGENCY: list[str] = list(RECOMMENDATIONS)


class JobBrief(msgspec.Struct, frozen=True):
    id: int
    name: str
    owner: str
    hosts: int


class CaseBrief(msgspec.Struct, frozen=True):
    id: int
    title: str
    recommendation: str
    simulated: bool
    # Its unfinished change, or else the remedy that can be raised.
    change: int | None
    change_state: str | None
    remedy: str | None


class Surroundings(msgspec.Struct, frozen=True):
    """Each list holds at most a dozen: the largest jobs, the most urgent cases, the newest faults."""

    jobs: list[JobBrief]
    job_count: int
    cases: list[CaseBrief]
    case_count: int
    faults: list[str]
    fault_count: int


class DeviceView(msgspec.Struct, frozen=True):
    name: str
    role: str
    pod: str | None
    guids: tuple[str, ...]
    gpus: int | None
    # The failure names of the domains that it needs.
    domains: list[str]
    ports: int
    around: Surroundings


class LinkEnd(msgspec.Struct, frozen=True):
    device: str
    role: str
    port: str
    guid: str | None
    domains: list[str]


class LinkView(msgspec.Struct, frozen=True):
    name: str
    label: str
    gbps: float | None
    ends: list[LinkEnd]
    domains: list[str]
    # The failure names of the other cables between the same two devices.
    parallel: list[str]
    # The hosts at or under its lower end, whose traffic may cross it, as a host list.
    hosts: str
    around: Surroundings


def describe_device(fabric: Fabric, name: str) -> DeviceView:
    layout = layout_of(fabric)
    device = layout.device(name)
    name = device.name
    ports, domains = len(layout.fabric.ports_of(name)), _domains(device.needs)
    around = surroundings(fabric, layout.failures_at(frozenset([name])), layout.hosts_under(name))
    return DeviceView(
        name,
        device.role,
        layout.pod_of.get(name),
        device.guids,
        device.gpus,
        domains,
        ports,
        around,
    )


def describe_link(fabric: Fabric, name: str) -> LinkView:
    layout = layout_of(fabric)
    link = layout.link(name)
    a, b = layout.device(link.a), layout.device(link.b)
    ends = [_end(a, link.a_port, link.a_guid), _end(b, link.b_port, link.b_guid)]
    between = [layout.fabric.links[index] for index in layout.fabric.graph[link.a][link.b]]
    parallel = [other.failure_name for other in between if other != link]
    under_a, under_b = layout.hosts_under(link.a), layout.hosts_under(link.b)
    # Between two switches of one tier, neither is the lower end.
    hosts, domains = under_a & under_b or under_a | under_b, _domains(link.needs)
    names = {
        link.failure_name,
        a.failure_name,
        b.failure_name,
        *domains,
        *ends[0].domains,
        *ends[1].domains,
    }
    around = surroundings(fabric, layout.spellings(names), hosts)
    return LinkView(
        link.failure_name,
        link.label,
        link.gbps,
        ends,
        domains,
        parallel,
        layout.folded(hosts),
        around,
    )


def surroundings(
    fabric: Fabric, names: Collection[str] | None = None, hosts: Collection[str] | None = None
) -> Surroundings:
    """The faults and open cases of these failure names, and the jobs on these hosts. None means the whole fabric."""
    state = state_of(fabric)
    wanted = None if hosts is None else set(hosts)
    jobs = [job for job in state.running if wanted is None or not wanted.isdisjoint(job.hosts)]
    jobs.sort(key=lambda job: -len(job.hosts))
    open_cases = fabric.cases.filter(closed_at=None).values_list("recommendation", "pk", "targets")
    cases = sorted(
        (URGENCY.index(recommendation), pk)
        for recommendation, pk, targets in open_cases
        if names is None or any(target in names for target in targets)
    )
    faults = [fault for fault in reversed(state.faults) if names is None or fault.name in names]
    return Surroundings(
        jobs=[JobBrief(job.pk, job.name, job.owner, len(own)) for job, own, _ in jobs[:MOST_SHOWN]],
        job_count=len(jobs),
        cases=_briefs([pk for _, pk in cases[:MOST_SHOWN]]),
        case_count=len(cases),
        faults=[str(fault) for fault in faults[:MOST_SHOWN]],
        fault_count=len(faults),
    )


def surroundings_of_devices(fabric: Fabric, devices: Collection[str]) -> Surroundings:
    return surroundings(fabric, layout_of(fabric).failures_at(frozenset(devices)), devices)


def surroundings_of_pod(fabric: Fabric, pod: str) -> Surroundings:
    if not pod:
        return surroundings(fabric)
    return surroundings_of_devices(
        fabric, {device.name for device in layout_of(fabric).devices_in(pod)}
    )


def _briefs(ids: list[int]) -> list[CaseBrief]:
    fields = ("title", "recommendation", "simulated", "closed_at", "change__state")
    cases = Case.objects.select_related("change").only(*fields).in_bulk([0, *ids])
    return [
        CaseBrief(
            case.pk,
            case.title,
            case.recommendation,
            case.simulated,
            change=case.change_id if case.has_live_change else None,
            change_state=case.change.state if case.change and case.has_live_change else None,
            remedy=None if case.has_live_change else next(iter(case.remedies), None),
        )
        for case in map(cases.__getitem__, ids)
    ]


def _end(device: Device, port: str, guid: str | None) -> LinkEnd:
    guid = guid or (device.guids[0] if device.is_switch and device.guids else None)
    return LinkEnd(device.name, device.role, port, guid, _domains(device.needs))


def _domains(needs: Needs) -> list[str]:
    return list(need_refs(needs))
