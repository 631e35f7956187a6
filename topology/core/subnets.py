"""The services that a fabric needs, where each InfiniBand subnet needs a manager of its own.

A subnet manager works in band. So one that is cabled to one plane cannot stand in for that of another, even if they
are listed together.
"""

import re
from typing import NamedTuple

import networkx as nx

from topology.core.fabric import Service, Topology
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.inference.wiring import natural_key
from topology.core.wording import listed

# Each further capture brings the service of its own plane.
MANAGERS = re.compile(rf"{SUBNET_MANAGER}(-plane\d+)?")


class ManagedSubnet(NamedTuple):
    """Switches that are cabled together, and serve compute hosts."""

    name: str
    plane: str
    switches: frozenset[str]


class NeededService(NamedTuple):
    service: Service
    # The switches whose hosts it serves, if not all.
    within: frozenset[str] | None = None


def needed_services(fabric: Topology) -> list[NeededService]:
    """The fabric's services. With several subnets, the managers of each are a service of their own."""
    managers = _manager_services(fabric)
    subnets = _subnets(fabric) if managers else []
    if len(subnets) < 2:
        return [NeededService(service) for service in fabric.services]
    needed = [NeededService(service) for service in fabric.services if service not in managers]
    for subnet in subnets:
        service = _managers_of(fabric, subnet)
        if service.instances:
            needed.append(NeededService(service, subnet.switches))
    return needed


def unplaced_managers(fabric: Topology) -> str | None:
    """What the topology leaves unsaid about where an InfiniBand fabric's subnet managers run, if anything."""
    hosts = {each.device for service in _manager_services(fabric) for each in service.instances}
    if not hosts:
        return "The topology does not say where the subnet managers run."
    uncabled = {host for host in hosts if not fabric.graph[host]}
    if uncabled:
        return (
            f"A subnet manager is listed on {listed(uncabled)}, which the topology has no cable to."
        )
    bare = [each.name for each in _subnets(fabric) if not _managers_of(fabric, each).instances]
    if bare:
        return f"The topology does not say where the subnet managers of {listed(bare)} run."
    return None


def _manager_services(fabric: Topology) -> list[Service]:
    return [service for service in fabric.services if MANAGERS.fullmatch(service.name)]


def _subnets(fabric: Topology) -> list[ManagedSubnet]:
    leaves = {switch for host in fabric.hosts for switch in fabric.graph[host]}
    parts = [part for part in nx.connected_components(fabric.switch_graph) if part & leaves]
    firsts = [min(part, key=natural_key) for part in parts]
    planes = [fabric.devices_by_name[first].needs.get("plane", ("",))[0] for first in firsts]
    subnets = []
    for part, first, plane in zip(parts, firsts, planes, strict=True):
        is_whole_plane = plane and planes.count(plane) == 1
        name = f"plane {plane}" if is_whole_plane else f"{first}'s subnet"
        subnets.append(ManagedSubnet(name, plane, frozenset(part)))
    return sorted(subnets, key=lambda subnet: natural_key(subnet.name))


def _managers_of(fabric: Topology, subnet: ManagedSubnet) -> Service:
    """Those that the plane's own capture named. Otherwise the listed ones that are cabled to it."""
    services = _manager_services(fabric)
    own = [each for each in services if each.name == f"{SUBNET_MANAGER}-plane{subnet.plane}"]
    general = [each for each in services if each.name == SUBNET_MANAGER]
    instances = {
        each.device: each
        for service in own or general
        for each in service.instances
        if not subnet.switches.isdisjoint([each.device, *fabric.graph[each.device]])
    }
    return Service(f"{SUBNET_MANAGER} of {subnet.name}", tuple(instances.values()))
