"""UFM's systems, ports, links and unhealthy ports, as a fabric."""

import re
from collections import defaultdict
from typing import NamedTuple

import msgspec

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.subnet import CableEnd, Kind, Rate, Subnet, guid_from, rate_of
from topology.core.formats.reading import Notes
from topology.core.wording import counted

PORT_NAME = re.compile(r"(?:0x)?([0-9a-fA-F]{1,16})_([0-9]{1,3})")
WIDTH = re.compile(r"(?:IB_)?([0-9]{1,2})x", re.IGNORECASE)
# In a box of several chips, a port's description has its card and its chip: big:L03/U1/7.
CHIP_PLACE = re.compile(r"(?:[:/]([LS][0-9]+))?[:/](U[0-9]+)\b")
VERSION = re.compile(r"[0-9][\w.-]{0,60}", re.ASCII)
KINDS: dict[str, Kind] = {"switch": "switch", "host": "adapter"}


class ChangedError(InputError):
    """The lists disagree: one was cut short, or the fabric changed between them."""


class System(msgspec.Struct):
    guid: str
    system_name: str
    type: str
    fw_version: str | None = None
    ports: list[str] = []

    @property
    def name(self) -> str:
        return self.guid


class UfmPort(msgspec.Struct):
    # GUID_NUMBER. The label on its cage is something else.
    name: str
    system: str = msgspec.field(name="systemID")
    physical_state: str | None
    logical_state: str | None
    node_description: str | None = None
    active_speed: str | None = None
    active_width: str | None = None
    peer: str | None = None

    @property
    def is_up(self) -> bool:
        return (self.physical_state or "").replace(
            " ", ""
        ) == "LinkUp" and self.logical_state == "Active"

    @property
    def rate(self) -> Rate | None:
        width = WIDTH.fullmatch(self.active_width or "")
        return rate_of(width[1], self.active_speed or "") if width else None


class UfmLink(msgspec.Struct):
    # Its two ports' names, with a colon between. `source_guid` is a host's GUID, and not its adapter's.
    name: str
    source_port_node_description: str | None = None
    destination_port_node_description: str | None = None

    @property
    def is_inside_a_switch(self) -> bool:
        descriptions = (
            f"{self.source_port_node_description} {self.destination_port_node_description}"
        )
        return "aggregation node" in descriptions.casefold()


class Unhealthy(msgspec.Struct):
    guid: str = msgspec.field(name="UnhealthyGUID")
    number: int | str = msgspec.field(name="UnhealthyPortNumber")
    peer_guid: str | None = msgspec.field(name="PeerGUID", default=None)
    peer_number: int | str | None = msgspec.field(name="PeerPortNumber", default=None)
    condition: str | list[str] = msgspec.field(name="Condition", default="")

    @property
    def ends(self) -> list[CableEnd]:
        names = (f"{self.guid}_{self.number}", f"{self.peer_guid}_{self.peer_number}")
        return [end_of(name) for name in names if PORT_NAME.fullmatch(name)]


class Inventory(NamedTuple):
    systems: list[System]
    ports: list[UfmPort]
    cables: list[UfmLink]


def end_of(port_name: str) -> CableEnd:
    match = PORT_NAME.fullmatch(port_name)
    if match is None:
        raise InputError(f"UFM names a port {port_name[:80]!r}, which is not GUID_NUMBER.")
    return CableEnd(guid_from(match[1]), int(match[2]))


def subnet_of(inventory: Inventory, notes: Notes) -> Subnet:
    subnet = Subnet()
    ports = {end_of(port.name): port for port in inventory.ports}
    _add_chips(subnet, inventory.systems, ports)
    cabled, idle = set(), 0
    for number, cable in enumerate(inventory.cables, 1):
        near, far = map(end_of, cable.name.partition(":")[::2])
        cabled |= {near, far}
        if cable.is_inside_a_switch:
            continue
        if near not in ports or far not in ports:
            raise ChangedError(f"UFM lists the link {cable.name}, and not both of its ports.")
        if ports[near].is_up and ports[far].is_up:
            subnet.add_cable(
                near,
                far,
                min(filter(None, (ports[near].rate, ports[far].rate)), default=None),
                number,
            )
        else:
            idle += 1
    working = {port.name for port in inventory.ports if port.is_up}
    for end, port in ports.items():
        chip = subnet.chips[end.guid]
        must_have_link = port.peer in working or chip.kind == "adapter"
        if port.is_up and must_have_link and end not in cabled and not chip.is_aggregation_node:
            raise ChangedError(f"UFM lists the port {port.name} as active, and not its link.")
    if idle:
        notes.warnings.append(f"Left out, as not active: {counted(idle, 'link')}.")
    return subnet


def fabric_of(subnet: Subnet, name: str, notes: Notes) -> Topology:
    """UFM remembers a switch that has gone. With no working cable it is left out, as discovery would."""
    cabled = {end.guid for end in subnet.far_ends}
    subnet.chips = {guid: chip for guid, chip in subnet.chips.items() if guid in cabled}
    return assemble(subnet, name, notes)


def _add_chips(subnet: Subnet, systems: list[System], ports: dict[CableEnd, UfmPort]) -> None:
    by_guid = {guid_from(system.guid): system for system in systems}
    chips_of = defaultdict(set)
    for end, port in ports.items():
        chips_of[guid_from(port.system)].add(end.guid)
    unlisted = chips_of.keys() - by_guid.keys()
    if unlisted:
        raise ChangedError(f"UFM lists ports of {min(unlisted)}, and not that system.")
    bare = [system for guid, system in by_guid.items() if system.ports and guid not in chips_of]
    if bare:
        raise ChangedError(
            f"UFM lists the system {bare[0].system_name[:80]}, and none of its ports."
        )
    for end, port in ports.items():
        guid = guid_from(port.system)
        system = by_guid[guid]
        kind = KINDS.get(system.type.lower(), "router")
        description = port.node_description or system.system_name
        if kind == "switch":
            place = CHIP_PLACE.search(description) if len(chips_of[guid]) > 1 else None
            parts = (
                [f"MF0;{system.system_name}:", *filter(None, place.groups())]
                if place
                else [system.system_name]
            )
            description = "/".join(parts)
        chip = subnet.add_chip(end.guid, kind, description)
        chip.system_guid = guid
        chip.firmware = system.fw_version if VERSION.fullmatch(system.fw_version or "") else None
