"""Several readings as one fabric: planes that share hosts, or parts of one plan that share switches."""

from collections.abc import Sequence

from msgspec.structs import replace

from topology.core.fabric import Device, Fabric, Instance, Link, Needs, Service
from topology.core.formats.reading import Notes, Reading, naming_file
from topology.core.groups import connected_groups
from topology.core.inference.routes import infer_detours
from topology.core.inference.shape import check_shape
from topology.core.inference.wiring import Node, Wiring
from topology.core.wording import counted


def merge_planes(readings: Sequence[Reading]) -> Reading:
    """Hosts of one name are one host. Switches are one by GUID, or by name where either has no GUID."""
    if len(readings) == 1:
        return readings[0]
    merger, notes = _Merger(readings[0].fabric), Notes()
    for reading in readings:
        with naming_file(reading.fabric.name):
            merger.add(reading.fabric)
        _carry_notes(reading, notes)
    planes = merger.mark_planes()
    if merger.repeated_links:
        notes.warnings.append(
            f"More than one file has {counted(merger.repeated_links, 'cable')}. Merging keeps a cable that any file "
            "has, so an older capture hides what has failed since; to compare two captures, use diff."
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
            replace(line, source=reading.fabric.name) for reading in readings for line in reading.skipped_lines
        ),
        captured_at=min(times, default=None),
    )


def _carry_notes(reading: Reading, notes: Notes) -> None:
    """What was said of one file's shape may not hold for the whole, which is checked again."""
    shape = Notes()
    check_shape(reading.fabric, shape)
    kept = [warning for warning in reading.warnings if warning not in shape.warnings]
    notes.partial |= any(warning.startswith(Notes.PARTIAL) for warning in kept)
    notes.warnings += [f"{reading.fabric.name}: {warning}" for warning in kept]
    notes.inferences += [f"{reading.fabric.name}: {inference}" for inference in reading.inferences]


class _Merger:
    def __init__(self, first: Fabric) -> None:
        self.wiring = Wiring(first.name)
        self.wiring.routing = first.routing
        self.by_guid: dict[str, str] = {}
        self.by_name: dict[str, str] = {}
        self.repeated_links = 0
        self.shared: set[str] = set()
        self.switches_of_files: list[list[str]] = []

    def add(self, fabric: Fabric) -> None:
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
                instances = tuple(Instance(names[instance.device], instance.priority) for instance in service.instances)
                self.wiring.services.append(Service(service.name + own, instances))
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
            if other.is_switch != device.is_switch or (device.is_switch and device.guids and other.guids):
                return device.name + suffix
        if known:
            self.shared.add(known)
        return known or device.name

    def _add_device(self, device: Device, name: str, suffix: str) -> None:
        node = self.wiring.node(name)
        _merge_role(node, device)
        needs: Needs = {
            kind: tuple(item + suffix for item in items) if kind in ("rail", "chassis", "line-card") else items
            for kind, items in device.needs.items()
        }
        node.needs = needs | node.needs
        node.guids = tuple({*node.guids, *device.guids})
        node.gpus, node.pod, node.owner = node.gpus or device.gpus, node.pod or device.pod, node.owner or device.owner
        self.by_name[name.casefold()] = name
        self.by_guid.update(dict.fromkeys(device.guids, name))

    def _add_link(self, link: Link, suffix: str) -> None:
        at_a, at_b = self.wiring.cable_at(link.a, link.a_port), self.wiring.cable_at(link.b, link.b_port)
        if at_a and at_a is at_b:
            self.repeated_links += 1
            return
        # Each plane may call its own adapter mlx5_0, or port 1.
        if at_a and not at_b and not self.wiring.nodes[link.a].is_switch:
            link = replace(link, a_port=link.a_port + suffix)
        elif at_b and not at_a and not self.wiring.nodes[link.b].is_switch:
            link = replace(link, b_port=link.b_port + suffix)
        self.wiring.connect(link)


def _merge_role(node: Node, device: Device) -> None:
    """A host that counts in any file counts, and a switch with hosts in any file is a leaf."""
    if node.role is None or (device.role in ("compute", "leaf") and node.is_switch == device.is_switch):
        node.set_role(device.role)
