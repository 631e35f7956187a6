"""`iblinkinfo`, in blocks or (with -l) one line for each port."""

import re
from collections import defaultdict
from typing import NamedTuple

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.subnet import (
    CableEnd,
    Rate,
    Subnet,
    guid_from,
    rate_of,
    skip_line,
)
from topology.core.formats.reading import InputFile, Notes
from topology.core.wording import counted

# By the whole part of the signalling rate of one lane, in Gb/s.
SPEEDS = {
    "2": "SDR",
    "5": "DDR",
    "10": "QDR",
    "14": "FDR",
    "25": "EDR",
    "53": "HDR",
    "106": "NDR",
    "212": "XDR",
}
MOST_ADAPTER_PORTS = 2

GUID = r"0x[0-9a-fA-F]{1,16}+"
HEADING = re.compile(rf"(?:Switch:?\s++(?P<guid>{GUID})|CA:)(?P<description>.*):$")
PORT = re.compile(
    rf'(?:(?P<guid>{GUID})\s++)?(?:"(?P<description>.{{0,128}}?)"\s++)?'
    r"(?P<lid>[0-9]++)\s++(?P<port>[0-9]{1,3})\[[^\]]*+\]\s*+"
    rf"==\((?P<state>[^=]{{0,200}})\)==>\s*+(?P<far>.*)"
)
FAR = re.compile(
    rf'(?:(?P<guid>{GUID})\s++)?(?P<lid>[0-9]++)\s++(?P<port>[0-9]{{1,3}})\[[^\]]*+\]\s*+"(?P<description>.*)"'
)
RATE = re.compile(r"([0-9]{1,2})X\s+([0-9]+)[.0-9]* Gbps")
COULD_BE_WIDTH = re.compile(r"Could be ([124])X")
COULD_BE_SPEED = re.compile(r"Could be (?:(FDR10)|([0-9]+)[.0-9]* Gbps)")


class Address(NamedTuple):
    """All that the block form says of a far end. LIDs and descriptions both repeat."""

    lid: str
    port: int
    description: str


class IblinkinfoPort(NamedTuple):
    number: int
    end: CableEnd
    near: Address
    far: Address
    far_guid: str | None
    rate: Rate | None
    could_be: Rate | None


def read(source: InputFile, notes: Notes) -> Topology:
    subnet = Subnet()
    ports = _read_ports(source, subnet, notes)
    facing: dict[tuple[Address, Address], set[CableEnd]] = defaultdict(set)
    for port in ports:
        facing[port.near, port.far].add(port.end)
    switches_only = all(chip.kind == "switch" for chip in subnet.chips.values())
    for port in ports:
        ends = (
            {CableEnd(port.far_guid, port.far.port)}
            if port.far_guid
            else facing[port.far, port.near]
        )
        if len(ends) > 1:
            raise InputError(
                f"line {port.number}: LID {port.far.lid} and its name fit several nodes; use iblinkinfo -l"
            )
        far = min(ends, default=CableEnd(f"at{port.end.guid[2:]}-{port.end.port}", port.far.port))
        if far.guid not in subnet.chips:
            _add_unlisted_adapter(subnet, port, far, switches_only)
        subnet.add_cable(port.end, far, port.rate, port.number)
        if port.could_be:
            subnet.could_be[min(port.end, far)] = port.could_be
    if switches_only and ports:
        notes.warn_partial(
            "it lists switches only, so every far end without a record was taken as a host's adapter"
        )
    subnet.check_both_ends_listed(notes)
    return assemble(subnet, source.fabric_name, notes)


def _read_ports(source: InputFile, subnet: Subnet, notes: Notes) -> list[IblinkinfoPort]:
    ports: list[IblinkinfoPort] = []
    inactive: list[IblinkinfoPort] = []
    heading = None
    numbers_seen: dict[str, set[int]] = defaultdict(set)
    for number, line in source.lines():
        match = HEADING.match(line)
        if match:
            heading = match
        elif match := PORT.match(line):
            guid = match["guid"] or (heading and heading["guid"])
            description = (
                match["description"]
                if match["description"] is not None
                else heading and heading["description"]
            )
            if not guid or description is None:
                raise InputError(
                    f"line {number}: a port comes before its Switch: or CA: line; the start is missing"
                )
            chip = subnet.add_chip(
                guid_from(guid), "adapter" if match["guid"] else "switch", description
            )
            numbers_seen[chip.guid].add(int(match["port"]))
            port = _cabled_port(number, chip.guid, description, match)
            if port:
                (ports if "Active" in match["state"] else inactive).append(port)
        elif not line.startswith("#"):
            skip_line(notes, number, line)
    # The line form does not say what a node is; an adapter has a GUID for each port, and a switch one for all.
    for guid, numbers in numbers_seen.items():
        if len(numbers) > 1:
            subnet.chips[guid].kind = "switch"
    if inactive:
        notes.warnings.append(
            f"Left out, as up but not active: {counted(len(inactive), 'port')}, from line {inactive[0].number}."
        )
    idle = {(port.near, port.far) for port in inactive}
    # A cable that is active at one end only carries nothing.
    return [port for port in ports if (port.far, port.near) not in idle]


def _cabled_port(
    number: int, guid: str, description: str, match: re.Match[str]
) -> IblinkinfoPort | None:
    far = FAR.match(match["far"])
    if not far and "Active" in match["state"]:
        raise InputError(
            f"line {number}: the port is active, but its far end is missing; the capture may be truncated"
        )
    if not far or "LinkUp" not in match["state"]:
        return None
    lanes, speed = 0, ""
    rate = RATE.search(match["state"])
    if rate:
        lanes, speed = (
            int(rate[1]),
            "FDR10" if "FDR10" in match["state"] else SPEEDS.get(rate[2], ""),
        )
    return IblinkinfoPort(
        number,
        CableEnd(guid, int(match["port"])),
        Address(match["lid"], int(match["port"]), description.strip()),
        Address(far["lid"], int(far["port"]), far["description"].strip()),
        guid_from(far["guid"]) if far["guid"] else None,
        rate_of(lanes, speed),
        _could_be(match["far"][far.end() :], lanes, speed),
    )


def _could_be(remark: str, lanes: int, speed: str) -> Rate | None:
    """Widths over 4X are not believed: chips claim them though no cable has them."""
    if "Could be" not in remark:
        return None
    width, faster = COULD_BE_WIDTH.search(remark), COULD_BE_SPEED.search(remark)
    best_lanes = max(lanes, int(width[1])) if width else lanes
    best = rate_of(best_lanes, (faster[1] or SPEEDS.get(faster[2], "")) if faster else speed)
    now = rate_of(lanes, speed)
    return best if best and now and best.gbps > now.gbps else None


def _add_unlisted_adapter(
    subnet: Subnet, port: IblinkinfoPort, far: CableEnd, switches_only: bool
) -> None:
    if (
        not switches_only
        or far.port > MOST_ADAPTER_PORTS
        or port.far.description.startswith("MF0;")
    ):
        raise InputError(
            f"line {port.number}: the port leads to {port.far.description[:80]!r}, which has no record of its own. "
            "The capture is truncated; capture it again"
        )
    subnet.add_chip(far.guid, "adapter", port.far.description)
    subnet.add_cable(far, port.end, port.rate, port.number)
