"""The topology file of `ibnetdiscover`, and the one like it that ibdiagnet writes."""

import re
from contextlib import suppress
from datetime import datetime

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.subnet import (
    CableEnd,
    Chip,
    Kind,
    Subnet,
    guid_from,
    rate_of,
    skip_line,
)
from topology.core.formats.reading import InputFile, Notes
from topology.core.formats.times import NO_ZONE

KINDS: dict[str, Kind] = {"S": "switch", "H": "adapter", "R": "router"}
NODE = re.compile(
    r'(?:Switch|Ca|Rt)\s*+[0-9]{1,3}\s*+"([SHR])-([0-9a-fA-F]{1,16})"\s*+(?:#\s*+"(.*)")?'
)
# After a port's number may come an outer port number, a cage label and a port GUID.
PORT_NUMBER = r"\[([0-9]{1,3})\]((?:\[ext [0-9]+\]|\([^()]*+\))*+)\s*+"
PORT = re.compile(rf'{PORT_NUMBER}"[SHR]-([0-9a-fA-F]{{1,16}})"{PORT_NUMBER}(.*)')
PORT_GUID = re.compile(r"\(([0-9a-fA-F]{1,16})\)$")
RATE = re.compile(r"\b([0-9]{1,2})x([A-Z]DR(?:10)?)\b")
SYSTEM_GUID = re.compile(r"sysimgguid=0x([0-9a-fA-F]{1,16})")
IGNORED = re.compile(
    r"(vendid|devid|switchguid|caguid|rtguid)=|(Non-)?Chassis |Hostname: |DR path "
)
TIME = re.compile(r"generated on (.{20,30})$|Running timestamp *: (.{19,40})$")


def read(source: InputFile, notes: Notes) -> Topology:
    subnet = Subnet()
    chip, system_guid = None, None
    for number, line in source.lines():
        match = PORT.match(line)
        if match:
            if chip is None:
                raise InputError(
                    f"line {number}: a port comes before any Switch or Ca line; the start is missing"
                )
            _add_port(subnet, chip, match, number)
        elif match := NODE.match(line):
            chip = subnet.add_chip(guid_from(match[2]), KINDS[match[1]], match[3] or "")
            chip.system_guid, system_guid = system_guid, None
        elif match := SYSTEM_GUID.match(line):
            system_guid = guid_from(match[1]) if int(match[1], 16) else None
        elif line.startswith("#"):
            notes.captured_at = notes.captured_at or capture_time(line)
        elif not IGNORED.match(line):
            skip_line(notes, number, line)
    subnet.check_both_ends_listed(notes)
    return assemble(subnet, source.fabric_name, notes)


def parse_time(text: str) -> datetime | None:
    """ibdiagnet gives an offset; ibnetdiscover gives local time with none."""
    with suppress(ValueError):
        return datetime.strptime(text[:19] + text[-5:], "%Y-%m-%d %H:%M:%S%z")
    with suppress(ValueError):
        return datetime.strptime(text, "%a %b %d %H:%M:%S %Y").replace(tzinfo=NO_ZONE)
    return None


def capture_time(line: str) -> datetime | None:
    match = TIME.search(line[:200])
    return parse_time(match[1] or match[2]) if match else None


def _add_port(subnet: Subnet, chip: Chip, match: re.Match[str], number: int) -> None:
    port, labels, far_guid, far_port, _, comment = match.groups()
    if chip.kind != "switch" and (guid := PORT_GUID.search(labels)):
        chip.port_guids[int(port)] = guid_from(guid[1])
    rate = RATE.search(comment.rpartition('"')[2])
    near, far = CableEnd(chip.guid, int(port)), CableEnd(guid_from(far_guid), int(far_port))
    subnet.add_cable(near, far, rate_of(rate[1], rate[2]) if rate else None, number)
