"""Which instances of a management service, such as the subnet manager, are left after a failure."""

from collections import defaultdict
from functools import lru_cache

import msgspec
import networkx as nx
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from topology.core.capacity.engine import Engine
from topology.core.fabric import Instance, Service
from topology.core.failures import INTACT, Scenario
from topology.core.subnets import needed_services


class ServiceRisk(msgspec.Struct, frozen=True):
    service: str
    # The devices of the instances that count now.
    instances: tuple[str, ...]
    # The single failures that take instances away and leave none, or only one.
    leave_none: tuple[str, ...]
    leave_one: tuple[str, ...]


def services_of(engine: Engine) -> list[Service]:
    """In the order of `surviving_instances`."""
    return [service for reach in _reaches(engine) for service in reach.services]


def surviving_instances(
    engine: Engine, scenario: Scenario = INTACT
) -> dict[str, tuple[Instance, ...]]:
    """By service, the instances that count, the highest priority first.

    One counts while its device is up and reaches most of the surviving hosts through switches alone, as hosts do not
    forward. A device with no cable in the fabric is taken to be on another network, and counts while it is up.
    """
    return {
        service: instances
        for reach in _reaches(engine)
        for service, instances in reach.instances(scenario).items()
    }


def service_risks(engine: Engine, present: Scenario = INTACT) -> list[ServiceRisk]:
    """For each service, the single failures, on top of the present ones, that leave it no instance or only one."""
    return [risk for reach in _reaches(engine) for risk in _risks(reach, present)]


def _risks(reach: "_Reach", present: Scenario) -> list[ServiceRisk]:
    now = reach.instances(present)
    left = {name: reach.instances(present.failing([name])) for name in reach.suspects(present)}

    def leaving(service: str, count: int) -> tuple[str, ...]:
        return tuple(
            name for name, after in left.items() if len(after[service]) == count < len(now[service])
        )

    return [
        ServiceRisk(
            service,
            tuple(each.device for each in instances),
            leaving(service, 0),
            leaving(service, 1),
        )
        for service, instances in now.items()
    ]


class _Reach:
    """Services that serve the same hosts: those of the switches `within`, or all."""

    def __init__(
        self, engine: Engine, services: list[Service], within: frozenset[str] | None
    ) -> None:
        self.services = services
        self.engine, self.fabric, self.failures = engine, engine.fabric, engine.failures
        devices, links = self.fabric.devices, self.fabric.links
        self.numbers = {device.name: number for number, device in enumerate(devices)}
        self.is_switch = np.array([device.is_switch for device in devices], dtype=bool)
        self.is_host = np.array([device.role == "compute" for device in devices], dtype=bool)
        ends = np.array(
            [(self.numbers[link.a], self.numbers[link.b]) for link in links], dtype=int
        ).reshape(-1, 2)
        # Where only one end is a switch, it is `b`.
        self.a, self.b = np.where(self.is_switch[ends[:, :1]], ends[:, ::-1], ends).T
        self.between_switches = self.is_switch[self.a] & self.is_switch[self.b]
        self.to_hosts = self.is_host[self.a] & self.is_switch[self.b]
        if within is not None:
            self.to_hosts &= np.isin(self.b, [self.numbers[name] for name in within])
            self.is_host &= np.isin(np.arange(len(devices)), self.a[self.to_hosts])
        self.devices = sorted({each.device for service in services for each in service.instances})

    def instances(self, scenario: Scenario) -> dict[str, tuple[Instance, ...]]:
        counting = {device for device, margin in self.margins(scenario).items() if margin > 0}
        return {
            service.name: tuple(
                sorted(
                    (each for each in service.instances if each.device in counting),
                    key=lambda x: -(x.priority or 0),
                )
            )
            for service in self.services
        }

    def margins(self, scenario: Scenario) -> dict[str, float]:
        """For each device that is up, at least by how many hosts it reaches more than half."""
        down = self.failures.down(scenario.failed)
        up = np.ones(len(self.a), dtype=bool)
        up[list(down.links)] = False
        live = up & self.between_switches
        graph = coo_array(
            (np.ones(live.sum()), (self.a[live], self.b[live])), shape=(len(self.numbers),) * 2
        )
        _, parts = connected_components(graph, directed=False)
        hosts = self.is_host.copy()
        hosts[[self.numbers[name] for name in scenario.emptied]] = False
        if scenario.emptied and not hosts.any():
            # Emptied hosts come back, so an instance that is cut off from them all must not pass for want of any.
            return self.margins(msgspec.structs.replace(scenario, emptied=frozenset()))
        reached = {
            name: self._hosts_reached(name, parts, up)
            for name in self.devices
            if name not in down.devices
        }
        # Those who reach most of all hosts reach most of the survivors, so the survivors are seldom needed.
        if any(2 * (mask & hosts).sum() <= hosts.sum() for mask in reached.values()):
            hosts[[self.numbers[name] for name in self.engine.affected_hosts(scenario).lost]] = (
                False
            )
        if not hosts.any():
            return dict.fromkeys(reached, 1)
        return {name: (mask & hosts).sum() - hosts.sum() / 2 for name, mask in reached.items()}

    def _hosts_reached(self, device: str, parts: np.ndarray, up: np.ndarray) -> np.ndarray:
        cables = self.failures.links_of[device]
        if not cables:
            return self.is_host
        joined = np.zeros(len(self.numbers), dtype=bool)
        joined[parts[[self.numbers[device], *(self.b[index] for index in cables if up[index])]]] = (
            True
        )
        reached = np.zeros(len(self.numbers), dtype=bool)
        reached[self.a[up & self.to_hosts & joined[parts[self.b]]]] = True
        return reached

    def suspects(self, present: Scenario) -> list[str]:
        """The single failures that could cut an instance off. Most links cannot, and are left out."""
        down, links = self.failures.down(present.failed), self.fabric.links
        own = {index for device in self.devices for index in self.failures.links_of[device]}
        graph, switches = self.fabric.graph, self.fabric.switch_graph
        up = {(a, b): graph[a][b].keys() - down.links for a, b in switches.edges}
        live = nx.Graph([pair for pair, cables in up.items() if cables])
        bridges = (graph[a][b].keys() - down.links for a, b in nx.bridges(live))
        weak = own.union(*(cables for cables in bridges if len(cables) == 1))
        if any(0 < margin <= 1 for margin in self.margins(present).values()):
            weak.update(np.flatnonzero(self.to_hosts).tolist())
        devices = [
            each.failure_name
            for each in self.fabric.devices
            if each.is_switch or each.name in self.devices
        ]
        return [
            *devices,
            *(links[index].failure_name for index in sorted(weak)),
            *sorted(self.failures.domains),
        ]


# The gate asks for each combination of overlapping changes, and building one takes longer than answering.
@lru_cache(4)
def _reaches(engine: Engine) -> list[_Reach]:
    by_hosts = defaultdict(list)
    for service, within in needed_services(engine.fabric):
        by_hosts[within].append(service)
    return [_Reach(engine, services, within) for within, services in by_hosts.items()]
