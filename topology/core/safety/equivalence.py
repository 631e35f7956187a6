"""Which devices are interchangeable, and which serve the same paths."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property

import networkx as nx

from topology.core import refs
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import FailureIndex, Scenario
from topology.core.graphs import connected_groups, graph_among


class Equivalence:
    """Compares failures in a fabric with its present faults.

    Twins are switches of one role with the same neighbours at the same rates. Swapping two maps the fabric onto itself,
    so it is proven that it does not matter which of them fails. `in_play` are the failures that may be added: a switch
    that a link or a domain among them singles out has no twin, nor has one that runs a service. `by_needs` says that
    any domain may be added. `all_unlike` says that port numbers matter, so that nothing has a twin or is idle.
    """

    def __init__(
        self,
        failures: FailureIndex,
        present: Scenario,
        in_play: Iterable[str] = (),
        *,
        by_needs: bool = False,
        all_unlike: bool = False,
    ) -> None:
        self.failures, self.fabric, self.by_needs = failures, failures.fabric, by_needs
        self.all_unlike = all_unlike
        self.down = failures.down(present.failed)
        self.slow_gbps = {
            failures.link_indexes[name]: gbps for name, gbps in present.slow_gbps.items()
        }
        wider = [
            name for name in in_play if not refs.is_device(name) or name in failures.dependants
        ]
        self.singled_out = failures.down([*present.failed, *wider]).links - self.down.links
        self.run_services = {
            each.device for service in self.fabric.services for each in service.instances
        }
        self._classes: dict[Hashable, str] = {}
        self._twins: dict[str, str] = {}

    def twin(self, name: str) -> str:
        """One name that all twins of this failure share."""
        if name not in self._twins:
            self._twins[name] = self._classes.setdefault(self._signature(name), name)
        return self._twins[name]

    def cables(self, device: str) -> Iterator[tuple[int, str, float | None]]:
        """The index, far end and rate of each cable that is up."""
        for index in self.failures.links_of[device]:
            link = self.fabric.links[index]
            if index not in self.down.links and link.a != link.b:
                yield index, link.peer_of(device), self.slow_gbps.get(index, link.gbps)

    def rates(self, name: str) -> tuple[float, ...]:
        """The rates of the cables that a device or a link has up, slowest first."""
        if refs.is_device(name):
            return tuple(sorted(gbps or 0 for _, _, gbps in self.cables(refs.label_of(name))))
        index = self.failures.link_indexes.get(name)
        return (
            ()
            if index is None
            else (self.slow_gbps.get(index, self.fabric.links[index].gbps) or 0,)
        )

    def is_simple(self, name: str) -> bool:
        """A device or a link that nothing needs, so that it takes the same with it whatever else is down."""
        return (
            refs.is_device(name) or name in self.failures.link_indexes
        ) and name not in self.failures.dependants

    def idle(self, names: Iterable[str], emptied: frozenset[str]) -> frozenset[str]:
        """Those that no traffic crosses: hosts that send none, leaves with only such, and their links."""
        if self.all_unlike:
            return frozenset()
        devices = self.fabric.devices_by_name

        def sends(device: str) -> bool:
            if devices[device].role == "storage":
                return self.fabric.routing != "adaptive"
            return devices[device].role == "compute" and device not in emptied

        @cache
        def is_idle(device: str) -> bool:
            if self.tier(device) == 1 and not self.fabric.allows_detours:
                return not any(map(sends, self.fabric.graph.neighbors(device)))
            return self.tier(device) == 0 and not sends(device)

        def ends(name: str) -> tuple[str, ...]:
            if refs.is_device(name):
                return (refs.name_of(name),)
            link = self.fabric.links[self.failures.link_indexes[name]]
            return link.a, link.b

        return frozenset(
            name for name in names if self.is_simple(name) and any(map(is_idle, ends(name)))
        )

    def bundle(self, name: str) -> Hashable:
        """Spines with the cores that join them (a plane), or leaves with their hosts. Losses in one bundle overlap."""
        if name in self.failures.link_indexes:
            link = self.fabric.links[self.failures.link_indexes[name]]
            name = refs.device_ref(max(link.a, link.b, key=self.tier))
        return self._bundles.get(refs.label_of(name), name) if refs.is_device(name) else name

    def corner(self, name: str) -> Hashable:
        """The part of a bundle that lies in one pod. Traffic that enters the pod by that bundle has no other way."""
        return self.bundle(name), self._pods.get(refs.label_of(name))

    @cached_property
    def corner_sizes(self) -> Counter[Hashable]:
        return Counter(
            self.corner(device.failure_name) for device in self.fabric.devices if device.is_switch
        )

    def below(self, name: str) -> Hashable:
        """The devices of lower tiers that a device serves."""
        if not refs.is_device(name):
            return None
        device = refs.label_of(name)
        tier = self.tier(device)
        return frozenset(other for _, other, _ in self.cables(device) if self.tier(other) < tier)

    def parts(self, top_tier: int) -> list[set[str]]:
        """What hangs together up to a tier: at 1, hosts with their leaves; at 2, pods."""
        low = (device.name for device in self.fabric.devices if self.tier(device.name) <= top_tier)
        parts = nx.connected_components(graph_among(self.fabric.graph, low))
        return [part for part in parts if len(part) > 1]

    def tier(self, device: str) -> int:
        return SWITCH_TIERS.get(self.fabric.devices_by_name[device].role, 0)

    def _signature(self, name: str) -> Hashable:
        device = (
            self.fabric.devices_by_name.get(refs.label_of(name)) if refs.is_device(name) else None
        )
        if device is None or not device.is_switch or name in self.failures.dependants:
            return name
        if self.all_unlike or device.name in self.run_services:
            return name
        cables = list(self.cables(device.name))
        if any(index in self.singled_out for index, _, _ in cables):
            return name
        if not self.by_needs:
            return device.role, tuple(
                sorted((other, gbps or 0, gbps is None) for _, other, gbps in cables)
            )
        links = self.fabric.links
        described = sorted(
            (other, str(gbps), str(links[index].needs)) for index, other, gbps in cables
        )
        return device.role, str(device.needs), tuple(described)

    @cached_property
    def _bundles(self) -> dict[str, int]:
        upper = (device.name for device in self.fabric.devices if self.tier(device.name) >= 2)
        planes = graph_among(self.fabric.graph, upper)
        across_tiers = nx.subgraph_view(
            planes, filter_edge=lambda a, b: self.tier(a) != self.tier(b)
        )
        parts = [*self._units(), *nx.connected_components(across_tiers)]
        return {
            device: number for number, part in enumerate(parts) if len(part) > 1 for device in part
        }

    def _units(self) -> list[set[str]]:
        """Leaves that share hosts."""
        graph, tier = self.fabric.graph, self.tier
        hosts = (device.name for device in self.fabric.devices if not device.is_switch)
        return connected_groups(
            [host, *(peer for peer in graph.neighbors(host) if tier(peer) == 1)] for host in hosts
        )

    @cached_property
    def _pods(self) -> dict[str, int]:
        return {
            device: number for number, pod in enumerate(self.parts(top_tier=2)) for device in pod
        }
