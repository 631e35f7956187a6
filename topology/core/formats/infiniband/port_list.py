"""`ibnetdiscover -p`: one line for each port."""

import re

from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.subnet import (
    CableEnd,
    Kind,
    Subnet,
    guid_from,
    rate_of,
    skip_line,
)
from topology.core.formats.reading import InputFile, Notes

KINDS: dict[str, Kind] = {"SW": "switch", "CA": "adapter", "RT": "router"}
PORT = r"(SW|CA|RT)\s++[0-9]++\s++([0-9]{1,3})\s++0x([0-9a-fA-F]{1,16})\s++"
CABLED = re.compile(
    rf"{PORT}(\S++)\s++(\S++)\s++-\s++{PORT}\(\s*+'(.{{0,128}}?)' - '.{{0,128}}'\s*+\)"
)
UNCABLED = re.compile(rf"{PORT}[^'(]*+'.*'$")


def read(source: InputFile, notes: Notes) -> Topology:
    subnet = Subnet()
    for number, line in source.lines():
        match = CABLED.match(line)
        if match:
            kind, port, guid, width, speed, _, far_port, far_guid, description = match.groups()
            chip = subnet.add_chip(guid_from(guid), KINDS[kind], description)
            rate = rate_of(width[:-1], speed) if re.fullmatch(r"[0-9]{1,2}[xX]", width) else None
            subnet.add_cable(
                CableEnd(chip.guid, int(port)),
                CableEnd(guid_from(far_guid), int(far_port)),
                rate,
                number,
            )
        elif not (UNCABLED.match(line) or line.startswith(("DR path ", "#"))):
            skip_line(notes, number, line)
    subnet.check_both_ends_listed(notes)
    return assemble(subnet, source.fabric_name, notes)
