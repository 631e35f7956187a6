"""Names and cables the devices of a design."""

import math
import random
from collections import Counter

import msgspec

from topology.core.fabric import Device, Link, Needs, Topology
from topology.core.generate.design import Design, lay_out

SWITCHES_PER_RACK = 8

REMOVED_SHARE = 0.005
HALVED_SHARE = 0.001


def generate(design: Design, name: str | None = None) -> Topology:
    """The same design always gives the same fabric."""
    builder = _Builder(design)
    builder.build()
    return Topology(
        name=name or f"{design.kind}-{design.nodes * design.gpus_per_node}",
        devices=tuple(builder.devices),
        links=tuple(builder.links),
        routing=design.routing,
    )


def _numbered(prefix: str, index: int, count: int, digits: int = 2) -> str:
    """Counted from 1, and padded so that names sort in order."""
    return f"{prefix}{index + 1:0{max(digits, len(str(count)))}}"


class _Builder:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.layout = lay_out(design)
        self.devices: list[Device] = []
        self.links: list[Link] = []
        self.ports_used: Counter[str] = Counter()
        self.port_names = [
            str(port) for port in range(max(design.radix, 2 * design.gpus_per_node) + 1)
        ]

    def build(self) -> None:
        layout = self.layout
        core_groups = (
            [self.add_cores(group) for group in range(layout.spines_per_pod)]
            if layout.pods > 1
            else []
        )
        for index in range(layout.pods):
            pod = _numbered("p", index, layout.pods) if core_groups else None
            spines = self.add_spines(pod)
            first = index * layout.units_per_pod
            for unit in range(first, min(first + layout.units_per_pod, layout.units)):
                leaves = self.add_leaves(unit, pod)
                self.add_nodes(unit, pod, leaves)
                for leaf in leaves:
                    self.spread(leaf, spines, layout.leaf_uplinks)
            for spine, cores in zip(spines, core_groups, strict=False):
                self.spread(spine, cores, layout.spine_uplinks)

    def add_cores(self, index: int) -> list[str]:
        group = _numbered("core", index, self.layout.spines_per_pod)
        count = self.layout.cores_per_group
        names = [_numbered(f"{group}-", core, count) for core in range(count)]
        self.devices += [Device(name, "core", {"rack": (group,)}) for name in names]
        return names

    def add_spines(self, pod: str | None) -> list[str]:
        prefix = f"{pod}-" if pod else ""
        count = self.layout.spines_per_pod
        names = [_numbered(f"{prefix}spine", spine, count) for spine in range(count)]
        # Even a small fabric spreads its spines, so that no rack holds more than a quarter of four or more.
        per_rack = min(SWITCHES_PER_RACK, max(1, count // 4))
        for index, name in enumerate(names):
            self.devices.append(
                Device(name, "spine", {"rack": (f"{prefix}net{index // per_rack + 1}",)}, pod=pod)
            )
        return names

    def add_leaves(self, unit: int, pod: str | None) -> list[str]:
        design, per_pod = self.design, self.layout.units_per_pod
        prefix = f"{pod}-" if pod else ""
        names = []
        for rail in range(design.rails):
            if design.kind == "rail-optimised":
                place = _numbered(f"{prefix}su", unit % per_pod, per_pod, digits=1)
                leaf = _numbered(f"{place}-leaf", rail, design.rails, digits=1)
                needs: Needs = {"rail": (str(rail + 1),)}
            else:
                place = leaf = _numbered(f"{prefix}leaf", unit % per_pod, per_pod)
                needs = {}
            for plane in ("a", "b") if design.dual_tor else ("",):
                names.append(leaf + plane)
                self.devices.append(
                    Device(
                        leaf + plane, "leaf", needs | {"rack": (f"{place}-net{plane}",)}, pod=pod
                    )
                )
        return names

    def add_nodes(self, unit: int, pod: str | None, leaves: list[str]) -> None:
        design = self.design
        racks = math.ceil(design.nodes / design.nodes_per_rack)
        first = unit * self.layout.nodes_per_unit
        for index in range(first, min(first + self.layout.nodes_per_unit, design.nodes)):
            name = _numbered("gpu", index, design.nodes, digits=3)
            rack = _numbered("r", index // design.nodes_per_rack, racks)
            self.devices.append(
                Device(name, "compute", {"rack": (rack,)}, gpus=design.gpus_per_node, pod=pod)
            )
            self.spread(name, leaves, design.gpus_per_node * design.planes)

    def spread(self, device: str, above: list[str], cables: int) -> None:
        for cable in range(cables):
            other = above[cable % len(above)]
            self.links.append(
                Link(device, self.next_port(device), other, self.next_port(other), self.design.gbps)
            )

    def next_port(self, device: str) -> str:
        self.ports_used[device] += 1
        return self.port_names[self.ports_used[device]]


# A fabric as it is after some years: a few cables gone, and a few slow. And one with its optics
# recorded.


def wear(fabric: Topology, seed: int) -> Topology:
    """Remove 0.5% of the links between switches and halve the rate of another 0.1%, rounding up."""
    switches = {device.name for device in fabric.devices if device.is_switch}
    between = [
        index
        for index, link in enumerate(fabric.links)
        if link.a in switches and link.b in switches
    ]
    random.Random(seed).shuffle(between)
    removed, halved = (math.ceil(len(between) * share) for share in (REMOVED_SHARE, HALVED_SHARE))
    links = list(fabric.links)
    for index in between[removed : removed + halved]:
        gbps = links[index].gbps
        if gbps:
            links[index] = msgspec.structs.replace(links[index], gbps=gbps / 2)
    gone = set(between[:removed])
    kept = tuple(link for index, link in enumerate(links) if index not in gone)
    return msgspec.structs.replace(fabric, name=f"{fabric.name}-worn", links=kept)


def with_twin_port_optics(fabric: Topology) -> Topology:
    """Ports 1 and 2 of each generated switch share an optic, then 3 and 4, and so on."""

    def with_optics(link: Link) -> Link:
        ends = {"a-optic": (link.a, link.a_port), "b-optic": (link.b, link.b_port)}
        # Each end has a kind of its own, since a link is down only when all that it lists of one kind is.
        optics = {
            kind: (f"{device}/{(int(port) + 1) // 2}",)
            for kind, (device, port) in ends.items()
            if fabric.devices_by_name[device].is_switch
        }
        return msgspec.structs.replace(link, needs=link.needs | optics)

    return msgspec.structs.replace(fabric, links=tuple(map(with_optics, fabric.links)))
