"""Several readings as one fabric: planes that share hosts, or parts of one plan that share switches."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from fabricops.common.errors import InputError
from topology.core.fabric import Device, Instance, Link, Needs, Service, Topology
from topology.core.formats.reading import Notes, Reading, naming_file
from topology.core.formats.times import have_a_known_order
from topology.core.graphs import connected_groups
from topology.core.inference.cabling_checks import check_shape, infer_detours
from topology.core.inference.wiring import DraftDevice, DraftFabric
from topology.core.wording import counted


def merge_planes(readings: Sequence[Reading]) -> Reading:
    """Hosts of one name are one host. Switches are one by GUID, or by name where either has no GUID."""
    if len(readings) == 1:
        return readings[0]
    notes = Notes()
    readings = _newest_of_each_plane(readings, notes)
    merger = _Merger(readings[0].fabric)
    for reading in readings:
        with naming_file(reading.fabric.name):
            merger.add(reading.fabric)
        _carry_notes(reading, notes)
    planes = merger.mark_planes()
    if merger.repeated_links:
        notes.warnings.append(
            f"More than one file has {counted(merger.repeated_links, 'cable')}; each counts once."
        )
    wiring = merger.wiring
    infer_detours(wiring, notes)
    fabric = wiring.fabric()
    check_shape(fabric, notes)
    notes.inferences.append(
        f"{len(readings)} files were merged into {counted(planes, 'plane')}, with "
        f"{counted(len(merger.shared), 'device')} found in more than one of them."
    )
    times = [reading.captured_at for reading in readings if reading.captured_at]
    return replace(
        notes.reading(fabric, "+".join(dict.fromkeys(reading.format for reading in readings))),
        skipped_lines=tuple(
            replace(line, source=reading.fabric.name)
            for reading in readings
            for line in reading.skipped_lines
        ),
        captured_at=min(times, default=None),
        captured_until=max(times, default=None),
    )


def _newest_of_each_plane(readings: Sequence[Reading], notes: Notes) -> list[Reading]:
    """Merging keeps a cable that any file has, so an older file of the same plane would hide what has failed since."""
    cables = [_cables(reading.fabric) for reading in readings]
    older = set()
    for one, other in combinations(range(len(readings)), 2):
        shared = len(cables[one].keys() & cables[other].keys())
        if cables[one] == cables[other] or 2 * shared <= min(len(cables[one]), len(cables[other])):
            continue
        first, second = readings[one], readings[other]
        names = f"{first.fabric.name} and {second.fabric.name}"
        if not (
            first.captured_at
            and second.captured_at
            and have_a_known_order(first.captured_at, second.captured_at)
        ):
            raise InputError(
                f"{names} differ, are of one plane, and do not say which is newer. Send only the newer."
            )
        older.add(one if first.captured_at < second.captured_at else other)
        notes.warnings.append(
            f"{names} are of one plane, so the one that was taken earlier is left out."
        )
    return [reading for index, reading in enumerate(readings) if index not in older]


def _cables(fabric: Topology) -> dict[frozenset[tuple[str, str]], float | None]:
    """Each with its rate. Another plane may use the same names, but not the same switches' GUIDs."""
    known_as = {
        each.name: min(each.guids) if each.is_switch and each.guids else each.name
        for each in fabric.devices
    }
    return {
        frozenset([(known_as[link.a], link.a_port), (known_as[link.b], link.b_port)]): link.gbps
        for link in fabric.links
    }


def _carry_notes(reading: Reading, notes: Notes) -> None:
    """What was said of one file's shape may not hold for the whole, which is checked again."""
    shape = Notes()
    check_shape(reading.fabric, shape)
    kept = [warning for warning in reading.warnings if warning not in shape.warnings]
    notes.partial |= any(warning.startswith(Notes.PARTIAL) for warning in kept)
    notes.warnings += [f"{reading.fabric.name}: {warning}" for warning in kept]
    notes.inferences += [f"{reading.fabric.name}: {inference}" for inference in reading.inferences]


class _Merger:
    def __init__(self, first: Topology) -> None:
        self.wiring = DraftFabric(first.name)
        self.wiring.routing = first.routing
        self.by_guid: dict[str, str] = {}
        self.by_name: dict[str, str] = {}
        self.repeated_links = 0
        self.shared: set[str] = set()
        self.switches_of_files: list[list[str]] = []

    def add(self, fabric: Topology) -> None:
        suffix = f"-plane{len(self.switches_of_files) + 1}"
        names = {device.name: self._name_for(device, suffix) for device in fabric.devices}
        switches = [names[device.name] for device in fabric.devices if device.is_switch]
        # Rails, chassis and subnet managers of another plane are others, even if their names are the same.
        own = suffix if self.switches_of_files and self.shared.isdisjoint(switches) else ""
        for device in fabric.devices:
            self._add_device(device, names[device.name], own)
        for link in fabric.links:
            self._add_link(replace(link, a=names[link.a], b=names[link.b]), suffix)
        for domain in fabric.domains:
            self.wiring.domains.setdefault(domain.failure_name, domain)
        for service in fabric.services:
            if all(other.name != service.name + own for other in self.wiring.services):
                instances = tuple(
                    Instance(names[instance.device], instance.priority)
                    for instance in service.instances
                )
                self.wiring.services.append(Service(service.name + own, instances))
        if fabric.routing == "not-stated" and self.wiring.routing == "ecmp":
            self.wiring.routing = fabric.routing
        if fabric.detours is not None:
            self.wiring.detours = fabric.detours or bool(self.wiring.detours)
        self.switches_of_files.append(switches)

    def mark_planes(self) -> int:
        planes = connected_groups(self.switches_of_files)
        for number, plane in enumerate(planes if len(planes) > 1 else [], 1):
            for name in plane:
                self.wiring.nodes[name].need("plane", [str(number)])
        return len(planes)

    def _name_for(self, device: Device, suffix: str) -> str:
        known = next((self.by_guid[guid] for guid in device.guids if guid in self.by_guid), None)
        if known is None and (known := self.by_name.get(device.name.casefold())):
            other = self.wiring.nodes[known]
            if other.is_switch != device.is_switch or (
                device.is_switch and device.guids and other.guids
            ):
                return device.name + suffix
        if known:
            self.shared.add(known)
        return known or device.name

    def _add_device(self, device: Device, name: str, suffix: str) -> None:
        node = self.wiring.node(name)
        _merge_role(node, device)
        needs: Needs = {
            kind: tuple(item + suffix for item in items)
            if kind in ("rail", "chassis", "line-card")
            else items
            for kind, items in device.needs.items()
        }
        node.needs = needs | node.needs
        node.guids = tuple({*node.guids, *device.guids})
        node.gpus, node.pod, node.owner = (
            node.gpus or device.gpus,
            node.pod or device.pod,
            node.owner or device.owner,
        )
        node.aliases = tuple(dict.fromkeys((*node.aliases, *device.aliases)))
        node.former_names = tuple(dict.fromkeys((*node.former_names, *device.former_names)))
        node.port_aliases = device.port_aliases | node.port_aliases
        node.independent_of = node.independent_of or device.independent_of
        self.by_name[name.casefold()] = name
        self.by_guid.update(dict.fromkeys(device.guids, name))

    def _add_link(self, link: Link, suffix: str) -> None:
        at_a, at_b = (
            self.wiring.cable_at(link.a, link.a_port),
            self.wiring.cable_at(link.b, link.b_port),
        )
        if at_a and at_a is at_b:
            self.repeated_links += 1
            return
        # Each plane may call its own adapter mlx5_0, or port 1.
        if at_a and not at_b and not self.wiring.nodes[link.a].is_switch:
            link = replace(link, a_port=link.a_port + suffix)
        elif at_b and not at_a and not self.wiring.nodes[link.b].is_switch:
            link = replace(link, b_port=link.b_port + suffix)
        self.wiring.connect(link)


def _merge_role(node: DraftDevice, device: Device) -> None:
    """A host that counts in any file counts, and a switch with hosts in any file is a leaf."""
    if node.role is None or (
        device.role in ("compute", "leaf") and node.is_switch == device.is_switch
    ):
        node.set_role(device.role)
