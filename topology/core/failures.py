"""Names of failures, and the one rule that says what goes down with them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import msgspec

from fabricops.common.errors import InputError
from topology.core import refs
from topology.core.fabric import Device, Topology
from topology.core.groups import grouped
from topology.core.refs import domain_ref

NVLINK = "nvlink"
# On such machines Slurm's blocks stand for the domains. A block does not prove that NVLink joins its hosts.
KINDS = (NVLINK, "block")


# Switch chips that are rebooted or pulled together.


class Box(NamedTuple):
    """Failure names."""

    domain: str
    chips: tuple[str, ...]


def boxes_of(fabric: Topology) -> dict[str, Box]:
    """By a chip's failure name, its line card, or its chassis if that is one switch of several chips.

    A chassis whose chips are cabled to each other is a director, of which a card can be pulled alone.
    """
    housed = [device for device in fabric.devices if device.is_switch and _housing(device)]
    boxes: dict[str, Box] = {}
    for chips in grouped(housed, _housing):
        names = {chip.name for chip in chips}
        is_director = "line-card" not in chips[0].needs and any(
            names & set(fabric.graph[name]) for name in names
        )
        if len(chips) > 1 and not is_director:
            box = Box(_housing(chips[0]), tuple(chip.failure_name for chip in chips))
            boxes |= dict.fromkeys(box.chips, box)
    return boxes


def whole_boxes(boxes: dict[str, Box], names: Iterable[str]) -> list[str]:
    """The names, each followed by the other chips of its box."""
    return list(
        dict.fromkeys(
            chip for name in names for chip in (name, *(boxes[name].chips if name in boxes else ()))
        )
    )


def _housing(device: Device) -> str:
    kind = "line-card" if "line-card" in device.needs else "chassis"
    names = device.needs.get(kind, ())
    return domain_ref(kind, names[0]) if len(names) == 1 else ""


# NVLink domains: hosts whose GPUs are joined to each other outside the fabric, as in an NVL72 rack.


class NvlinkDomains:
    def __init__(self, fabric: Topology) -> None:
        members, domains = defaultdict(set), defaultdict(set)
        for host in map(fabric.devices_by_name.__getitem__, fabric.hosts):
            for domain in (
                refs.domain_ref(kind, name) for kind in KINDS for name in host.needs.get(kind, ())
            ):
                members[domain].add(host.name)
                domains[host.name].add(domain)
        self.hosts_of: dict[str, frozenset[str]] = {
            domain: frozenset(hosts) for domain, hosts in members.items()
        }
        self._domains = dict(domains)

    def of(self, hosts: Iterable[str]) -> list[str]:
        """The failure names of the domains that hold any of the hosts."""
        return sorted({domain for host in hosts for domain in self._domains.get(host, ())})

    def whole(self, hosts: Collection[str]) -> frozenset[str]:
        """The hosts, and all that share a domain with one."""
        return frozenset(hosts).union(*(self.hosts_of[domain] for domain in self.of(hosts)))

    def joins(self, hosts: Collection[str]) -> bool:
        """Whether one domain is known to carry all traffic among the hosts."""
        domains = (domain for domain in self.of(hosts) if refs.kind_of(domain) == NVLINK)
        return any(self.hosts_of[domain].issuperset(hosts) for domain in domains)


class Scenario(msgspec.Struct, frozen=True, omit_defaults=True):
    """A state of the fabric, by failure name."""

    failed: frozenset[str] = frozenset()
    # None is a link that works at a rate which is not known.
    slow_gbps: dict[str, float | None] = {}
    # Hosts taken out of service on purpose. They send nothing, and count as neither lost nor degraded.
    emptied: frozenset[str] = frozenset()

    def failing(self, names: Iterable[str]) -> "Scenario":
        return msgspec.structs.replace(self, failed=self.failed.union(names))

    def emptying(self, hosts: Iterable[str]) -> "Scenario":
        return msgspec.structs.replace(self, emptied=self.emptied.union(hosts))


INTACT = Scenario()


class Down(NamedTuple):
    """What is down: device names, indexes into `Topology.links` (a dead device's cables too), and `KIND:NAME`s."""

    devices: frozenset[str]
    links: frozenset[int]
    domains: frozenset[str]


class FailureIndex:
    """Every failure that a fabric can have. Its tables are views of the fabric's graphs, made for fast look-ups."""

    def __init__(self, fabric: Topology) -> None:
        self.fabric = fabric
        self.link_names = [link.failure_name for link in fabric.links]
        self.link_indexes: dict[str, int] = {}
        for index, link in enumerate(fabric.links):
            self.link_indexes[self.link_names[index]] = index
            self.link_indexes[refs.link_ref(link.b, link.b_port)] = index
        self.links_of: dict[str, list[int]] = {
            device: sorted(chain.from_iterable(peers.values()))
            for device, peers in fabric.graph.adjacency()
        }
        # For each domain, who needs it and the alternatives that they have for its kind.
        self.dependants: dict[str, list[tuple[str, frozenset[str]]]] = {}
        for part, domain, alternatives in fabric.needs_graph.edges(data="alternatives"):
            self.dependants.setdefault(domain, []).append((part, alternatives))
        self.domains: frozenset[str] = frozenset(
            {*self.dependants, *(each.failure_name for each in fabric.domains)}
        )

    @cached_property
    def boxes(self) -> dict[str, Box]:
        return boxes_of(self.fabric)

    @cached_property
    def nvlink(self) -> NvlinkDomains:
        return NvlinkDomains(self.fabric)

    def names(self) -> list[str]:
        """Every switch, link and named domain: what a sweep fails, one at a time."""
        switches = [device.failure_name for device in self.fabric.devices if device.is_switch]
        return [*switches, *self.link_names, *sorted(self.domains)]

    def __contains__(self, name: str) -> bool:
        if refs.is_device(name):
            return refs.name_of(name) in self.links_of
        return name in self.link_indexes or name in self.domains

    def canonical(self, name: str) -> str:
        """The one name of a failure; a link has the name of its `a` end."""
        if name not in self:
            raise InputError(f"{self.fabric.name} has no '{name}'.")
        return self.link_names[self.link_indexes[name]] if name in self.link_indexes else name

    def kind_of(self, name: str) -> str:
        """A device's role, `link`, or a domain's kind."""
        if refs.is_device(name):
            return self.fabric.devices_by_name[refs.name_of(name)].role
        return refs.kind_of(name)

    def is_slower(self, link: str, gbps: float) -> bool:
        """A fault must never add capacity."""
        designed = self.fabric.links[self.link_indexes[link]].gbps
        return designed is None or gbps < designed

    def among(self, parts: Iterable[str], failed: Iterable[str]) -> set[str]:
        """Those of the parts that go down with these failures."""
        down = self.down(failed)
        names = {*map(refs.device_ref, down.devices), *down.domains}
        return {
            part for part in parts if part in names or self.link_indexes.get(part) in down.links
        }

    def down(self, failed: Iterable[str]) -> Down:
        devices, links, domains = self.down_in_themselves(failed)
        return Down(devices, links.union(*(self.links_of[device] for device in devices)), domains)

    def down_in_themselves(self, failed: Iterable[str]) -> Down:
        """Without the cables that are down only because a device at their end is."""
        down = {self.canonical(name) for name in failed}
        pending = list(down)
        while pending:
            for dependant, alternatives in self.dependants.get(pending.pop(), ()):
                if dependant not in down and alternatives <= down:
                    down.add(dependant)
                    pending.append(dependant)
        devices = frozenset(refs.devices_in(down))
        links = {self.link_indexes[name] for name in down if name in self.link_indexes}
        return Down(devices, frozenset(links), frozenset(down & self.domains))
