"""Which devices are interchangeable, and which serve the same paths."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

import networkx as nx

from topology.core.fabric import SWITCH_TIERS, Link
from topology.core.failures import FailureIndex, Scenario


class Likeness:
    """Compares failures in a fabric with its present faults.

    Twins are switches of one role with the same neighbours at the same rates. Swapping two maps the fabric onto itself,
    so it is proven that it does not matter which of them fails. `in_play` are the failures that may be added: a switch
    that a link or a domain among them singles out has no twin. `by_needs` says that any domain may be added.
    """

    def __init__(
        self, failures: FailureIndex, present: Scenario, in_play: Iterable[str] = (), *, by_needs: bool = False
    ) -> None:
        self.failures, self.fabric, self.by_needs = failures, failures.fabric, by_needs
        self.down = failures.down(present.failed)
        self.slow_gbps = {failures.link_indexes[name]: gbps for name, gbps in present.slow_gbps.items()}
        wider = [name for name in in_play if not name.startswith("device:") or name in failures.dependants]
        self.singled_out = failures.down([*present.failed, *wider]).links - self.down.links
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
                yield index, link.b if link.a == device else link.a, self.slow_gbps.get(index, link.gbps)

    def rates(self, name: str) -> tuple[float, ...]:
        """The rates of the cables that a device or a link has up, slowest first."""
        if name.startswith("device:"):
            return tuple(sorted(gbps or 0 for _, _, gbps in self.cables(name.removeprefix("device:"))))
        index = self.failures.link_indexes.get(name)
        return () if index is None else (self.slow_gbps.get(index, self.fabric.links[index].gbps) or 0,)

    def bundle(self, name: str) -> Hashable:
        """Spines with the cores that join them (a plane), or leaves with their hosts. Losses in one bundle overlap."""
        if name in self.failures.link_indexes:
            name = f"device:{max(self._ends(self.fabric.links[self.failures.link_indexes[name]]), key=self.tier)}"
        return self._bundles.get(name.removeprefix("device:"), name) if name.startswith("device:") else name

    def corner(self, name: str) -> Hashable:
        """The part of a bundle that lies in one pod. Traffic that enters the pod by that bundle has no other way."""
        return self.bundle(name), self._pods.get(name.removeprefix("device:"))

    @cached_property
    def corner_sizes(self) -> Counter[Hashable]:
        return Counter(self.corner(device.failure_name) for device in self.fabric.devices if device.is_switch)

    def below(self, name: str) -> Hashable:
        """The devices of lower tiers that a device serves."""
        if not name.startswith("device:"):
            return None
        device = name.removeprefix("device:")
        tier = self.tier(device)
        return frozenset(other for _, other, _ in self.cables(device) if self.tier(other) < tier)

    def parts(self, top_tier: int) -> list[set[str]]:
        """What hangs together up to a tier: at 1, hosts with their leaves; at 2, pods."""
        low = {device.name for device in self.fabric.devices if self.tier(device.name) <= top_tier}
        pairs = dict.fromkeys((link.a, link.b) for link in self.fabric.links if link.a in low and link.b in low)
        return list(nx.connected_components(nx.Graph(list(pairs))))

    def tier(self, device: str) -> int:
        return SWITCH_TIERS.get(self.fabric.devices_by_name[device].role, 0)

    def _signature(self, name: str) -> Hashable:
        device = self.fabric.devices_by_name.get(name.removeprefix("device:")) if name.startswith("device:") else None
        if device is None or not device.is_switch or name in self.failures.dependants:
            return name
        cables = list(self.cables(device.name))
        if any(index in self.singled_out for index, _, _ in cables):
            return name
        if not self.by_needs:
            return device.role, tuple(sorted((other, gbps or 0, gbps is None) for _, other, gbps in cables))
        links = self.fabric.links
        described = sorted((other, str(gbps), str(links[index].needs)) for index, other, gbps in cables)
        return device.role, str(device.needs), tuple(described)

    @cached_property
    def _bundles(self) -> dict[str, int]:
        pairs = {self._ends(link) for link in self.fabric.links}
        joined = nx.Graph(pair for pair in pairs if sorted(map(self.tier, pair)) in ([0, 1], [2, 3]))
        return {device: number for number, part in enumerate(nx.connected_components(joined)) for device in part}

    @cached_property
    def _pods(self) -> dict[str, int]:
        return {device: number for number, pod in enumerate(self.parts(top_tier=2)) for device in pod}

    @staticmethod
    def _ends(link: Link) -> tuple[str, str]:
        return link.a, link.b
