"""Weaknesses that one fabric shows on its own, with no design to compare it with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, get_args

import msgspec
import networkx as nx

from fabricops.common.units import format_gbps
from topology.core.fabric import SWITCH_TIERS, Device, Link, Service, Topology
from topology.core.failures import FailureIndex
from topology.core.inference import names
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.inference.layout import clear_winners
from topology.core.inference.wiring import natural_key
from topology.core.refs import device_ref
from topology.core.spellings import is_named_by_guid
from topology.core.wording import counted, some

LintRule = Literal[
    "managers-share-domain",
    "single-manager",
    "single-homed-switch",
    "slow-link",
    "narrow-link",
    "uneven-uplinks",
    "wrong-rail",
    "manager-on-compute",
    "managers-equal-priority",
    "storage-shares-uplinks",
]

# A pod with fewer switches of a tier has no usual number of uplinks of its own.
LEAST_PEERS = 3

WORST_FIRST: tuple[LintRule, ...] = get_args(LintRule)


class LintFinding(msgspec.Struct, frozen=True):
    rule: LintRule
    # The failure name of the device, link or domain that it is about.
    name: str
    message: str


# Links that differ from their peers.


def below_their_peers(fabric: Topology) -> Iterator[LintFinding]:
    """Peers join the same two tiers; for hosts, those of one role that are named alike."""

    @cache
    def sort_of(name: str) -> str:
        device = fabric.devices_by_name[name]
        named_by_guid = is_named_by_guid(name, device.guids)
        return (
            device.role
            if device.is_switch or named_by_guid
            else f"{device.role} {names.family(name)}"
        )

    groups = defaultdict(list)
    for link in fabric.links:
        if link.a != link.b:
            groups[frozenset((sort_of(link.a), sort_of(link.b)))].append(link)
    for links in groups.values():
        gbps, lanes = usual(link.gbps for link in links), usual(link.lanes for link in links)
        for link in links:
            rates = f"{format_gbps(link.gbps)} Gb/s, where its peers run at {format_gbps(gbps)}"
            if link.lanes and link.lanes < lanes:
                yield LintFinding(
                    "narrow-link",
                    link.failure_name,
                    f"{link.label} is {link.lanes}x, not {lanes:g}x: {rates}.",
                )
            elif link.gbps and link.gbps < gbps:
                yield LintFinding("slow-link", link.failure_name, f"{link.label} runs at {rates}.")
            elif link.gbps and link.gbps < (link.could_be_gbps or 0):
                yield _below_its_ports(link)


def _below_its_ports(link: Link) -> LintFinding:
    """A tier that is slow throughout has no faster peers to show it."""
    rates = f"{format_gbps(link.gbps)} Gb/s, where its ports could run at {format_gbps(link.could_be_gbps)}"
    if link.lanes and link.lanes < (link.could_be_lanes or 0):
        message = f"{link.label} is {link.lanes}x, not {link.could_be_lanes}x: {rates}."
        return LintFinding("narrow-link", link.failure_name, message)
    return LintFinding("slow-link", link.failure_name, f"{link.label} runs at {rates}.")


def on_the_wrong_rail(fabric: Topology) -> Iterator[LintFinding]:
    """An adapter belongs on the rail that the adapters of that name are on, in hosts that have the same adapters."""
    devices = fabric.devices_by_name
    ends: list[tuple[Link, str, str, tuple[str, ...]]] = [
        (link, host, port, devices[leaf].needs["rail"])
        for link in fabric.links
        for host, port, leaf in ((link.a, link.a_port, link.b), (link.b, link.b_port, link.a))
        if devices[host].role == "compute" and "rail" in devices[leaf].needs
    ]
    ports = defaultdict(set)
    for _, host, port, _ in ends:
        ports[host].add(port)
    layouts = {host: frozenset(found) for host, found in ports.items()}
    by_layout = clear_winners(((layouts[host], port), rail) for _, host, port, rail in ends)
    by_name = clear_winners((port, rail) for _, _, port, rail in ends)
    for link, host, port, rail in ends:
        proper = by_layout.get((layouts[host], port)) or by_name.get(port, rail)
        if proper != rail:
            message = f"{link.label} is on rail {rail[0]}, but other hosts have {port} on rail {proper[0]}."
            yield LintFinding("wrong-rail", link.failure_name, message)


def usual(values: Iterable[float | None]) -> float:
    """The commonest value; on a tie, the greatest."""
    counts = Counter(value for value in values if value is not None)
    return max(counts, key=lambda value: (counts[value], value), default=0)


# Switches whose ways up are few, uneven or shared.


def uneven_uplinks(fabric: Topology) -> Iterator[LintFinding]:
    uplinks = _uplinks(fabric)
    counts = defaultdict(list)
    for switch in _switches(fabric):
        for group in {(switch.role, None), (switch.role, switch.pod)}:
            counts[group].append(uplinks[switch.name].total())
    norms = {
        group: usual(found)
        for group, found in counts.items()
        if len(found) >= LEAST_PEERS or group[1] is None
    }
    for switch in _switches(fabric):
        own, norm = (
            uplinks[switch.name],
            norms.get((switch.role, switch.pod), norms[switch.role, None]),
        )
        if own.total() < norm:
            message = f"{switch.name} has {counted(own.total(), 'uplink')}, where its peers have {norm:g}."
            yield LintFinding("uneven-uplinks", switch.failure_name, message)
        elif own and max(own.values()) - min(own.values()) > 1:
            (most, many), *_, (least, few) = own.most_common()
            message = f"{switch.name} has {many} uplinks to {most}, but {few} to {least}."
            yield LintFinding("uneven-uplinks", switch.failure_name, message)


def single_homed(fabric: Topology) -> Iterator[LintFinding]:
    uplinks = _uplinks(fabric)
    for switch in _switches(fabric):
        above = [fabric.devices_by_name[name] for name in uplinks[switch.name]]
        chassis = {device.needs.get("chassis") for device in above}
        if len(above) == 1:
            yield LintFinding(
                "single-homed-switch",
                switch.failure_name,
                f"Every uplink of {switch.name} goes to {above[0].name}.",
            )
        elif len(chassis) == 1 and (only := chassis.pop()) and only != switch.needs.get("chassis"):
            yield LintFinding(
                "single-homed-switch",
                switch.failure_name,
                f"Every uplink of {switch.name} goes to the chassis {only[0]}.",
            )


def storage_sharing(fabric: Topology) -> Iterator[LintFinding]:
    storage = [device.name for device in fabric.devices if device.role == "storage"]
    if not storage:
        return
    switches = fabric.switch_graph
    with_compute = nx.node_boundary(fabric.graph, fabric.hosts, switches)
    networks = [part for part in nx.connected_components(switches) if len(part) > 1]
    shared = {
        name for network in networks if not network.isdisjoint(with_compute) for name in network
    }
    storage_on = defaultdict(set)
    for host, switch in nx.edge_boundary(fabric.graph, storage, shared):
        storage_on[switch].add(host)
    for switch in sorted(storage_on, key=natural_key):
        how = (
            "shares that switch's uplinks with its compute hosts"
            if switch in with_compute
            else "is reached over the compute leaves' uplinks"
        )
        message = f"Storage on {switch} ({some(storage_on[switch])}) {how}."
        yield LintFinding("storage-shares-uplinks", device_ref(switch), message)


def _switches(fabric: Topology) -> list[Device]:
    return [device for device in fabric.devices if device.is_switch]


def _uplinks(fabric: Topology) -> dict[str, Counter[str]]:
    """Cables to a higher tier; in a fabric of one tier, to any other switch."""
    tiers = {switch.name: SWITCH_TIERS[switch.role] for switch in _switches(fabric)}
    flat = len(set(tiers.values())) == 1
    uplinks: dict[str, Counter[str]] = {}
    for switch, peers in fabric.graph.adjacency():
        if switch in tiers:
            least_tier = tiers[switch] if flat else tiers[switch] + 1
            above = [peer for peer in peers if peer != switch and tiers.get(peer, 0) >= least_tier]
            uplinks[switch] = Counter({peer: len(peers[peer]) for peer in above})
    return uplinks


# Subnet managers that would not stand in for each other.


def subnet_managers(fabric: Topology) -> Iterator[LintFinding]:
    """Each plane has a service of its own, such as subnet-manager-plane2."""
    services = [
        service
        for service in fabric.services
        if service.name.startswith(SUBNET_MANAGER) and service.instances
    ]
    index = FailureIndex(fabric) if services else None
    for service in services:
        assert index
        yield from _placement(fabric, service)
        if len(service.instances) > 1:
            yield from _shared_failures(index, service)
        else:
            only = service.instances[0].device
            yield LintFinding(
                "single-manager",
                device_ref(only),
                f"{only} runs the only known {service.name}; nothing stands by.",
            )


def _placement(fabric: Topology, service: Service) -> Iterator[LintFinding]:
    by_priority = defaultdict(list)
    for instance in service.instances:
        by_priority[instance.priority].append(instance.device)
        if fabric.devices_by_name[instance.device].role == "compute":
            message = (
                f"{instance.device} runs the {service.name} beside jobs, and is rebooted with them."
            )
            yield LintFinding("manager-on-compute", device_ref(instance.device), message)
    for priority, devices in by_priority.items():
        if priority is not None and len(devices) > 1:
            message = f"{some(devices)} have priority {priority}, so the lowest GUID decides which is master."
            yield LintFinding("managers-equal-priority", device_ref(devices[0]), message)


def _shared_failures(index: FailureIndex, service: Service) -> Iterator[LintFinding]:
    hosts = [instance.device for instance in service.instances]
    for name in sorted(_may_stop(index.fabric, hosts[0])):
        down = index.down([name])
        if all(
            host in down.devices or down.links.issuperset(index.links_of[host] or [-1])
            for host in hosts
        ):
            yield LintFinding(
                "managers-share-domain",
                name,
                f"Losing {name} stops or cuts off every {service.name}: {some(hosts)}.",
            )


def _may_stop(fabric: Topology, host: str) -> set[str]:
    """The host's switches, and every domain that it, its cables or those switches need, however indirectly."""
    devices = [device_ref(name) for name in (host, *fabric.graph.neighbors(host))]
    links = [link.failure_name for link in fabric.cables_of(host)]
    found: set[str] = set(devices)
    for part in (*devices, *links):
        if part in fabric.needs_graph:
            found |= nx.descendants(fabric.needs_graph, part)
    return found


CHECKS = (
    below_their_peers,
    on_the_wrong_rail,
    uneven_uplinks,
    single_homed,
    storage_sharing,
    subnet_managers,
)


def lint(fabric: Topology) -> list[LintFinding]:
    findings = [finding for check in CHECKS for finding in check(fabric)]
    return sorted(findings, key=lambda finding: WORST_FIRST.index(finding.rule))
