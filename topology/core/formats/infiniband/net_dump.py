"""ibdiagnet2.net_dump: a table of ports for each switch. Adapters appear only as neighbours."""

import re
from typing import NamedTuple

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.iblinkinfo import MOST_ADAPTER_PORTS
from topology.core.formats.infiniband.ibnetdiscover import capture_time
from topology.core.formats.infiniband.subnet import (
    CableEnd,
    Rate,
    Subnet,
    guid_from,
    rate_of,
    skip_line,
)
from topology.core.formats.reading import InputFile, Notes
from topology.core.inference import names
from topology.core.wording import counted

HEADING = re.compile(
    r'"(?P<description>.{0,200})",[^"]{0,100}?0x(?P<guid>[0-9a-fA-F]{1,16}),\s*+LID\b'
)
NEIGHBOUR_GUID = re.compile(r"0x[0-9a-fA-F]{1,16}")
NUMBER = re.compile(r"[0-9]{1,3}")
COLUMNS = ("#", "IB#", "Sta", "LWA", "LSA", "Neighbor Guid", "N#", "Neighbor Description")
# By the rate of one lane, in Gb/s.
SPEEDS = {
    "2.5": "SDR",
    "5": "DDR",
    "10": "QDR",
    "14": "FDR",
    "25": "EDR",
    "50": "HDR",
    "100": "NDR",
    "200": "XDR",
}
ADAPTER = re.compile(r"\S+ (mlx[0-9]_[0-9]+|HCA-[0-9]+)$|ConnectX|Aggregation Node")
SWITCH = re.compile(r"MF[0-9]+;|(Quantum|SwitchIB|SwitchX).{0,4} Mellanox")


class NetDumpRow(NamedTuple):
    number: int
    guid: str
    cells: dict[str, str]

    @property
    def end(self) -> CableEnd:
        return CableEnd(self.guid, int(self.cells["IB#"]))

    @property
    def rate(self) -> Rate | None:
        width, speed = self.cells["LWA"].lower().removesuffix("x"), self.cells["LSA"]
        return rate_of(width, SPEEDS.get(speed, speed)) if NUMBER.fullmatch(width) else None


def read(source: InputFile, notes: Notes) -> Topology:
    subnet = Subnet()
    rows = _read_rows(source, subnet, notes)
    # A neighbour's port is given by the label on its cage, such as 1/3/2, and not by its number.
    by_label = {(row.guid, row.cells["#"]): row for row in rows}
    recorded = set(subnet.chips)
    idle = []
    for row in rows:
        if row.cells["Sta"] != "ACT":
            idle += [row.number] if row.cells["Sta"] != "DOWN" else []
            continue
        if not NEIGHBOUR_GUID.fullmatch(row.cells["Neighbor Guid"]):
            notes.warn_partial(
                f"the tool could not reach the neighbour of an active port (line {row.number})"
            )
            continue
        guid = guid_from(row.cells["Neighbor Guid"])
        if guid not in recorded:
            _add_adapter(subnet, row, guid)
        elif (far := by_label.get((guid, row.cells["N#"]))) is None:
            raise InputError(
                f"line {row.number}: its neighbour's port is not listed. The capture is truncated"
            )
        elif far.cells["Sta"] == "ACT":
            subnet.add_cable(row.end, far.end, row.rate, row.number)
    if idle:
        notes.warnings.append(
            f"Left out, as up but not active: {counted(len(idle), 'port')}, from line {idle[0]}."
        )
    return assemble(subnet, source.fabric_name, notes)


def _read_rows(source: InputFile, subnet: Subnet, notes: Notes) -> list[NetDumpRow]:
    rows, guid = [], ""
    columns: list[str] = []
    for number, line in source.lines():
        heading = HEADING.match(line)
        if heading:
            guid, description = guid_from(heading["guid"]), heading["description"]
            subnet.add_chip(
                guid, "adapter" if ADAPTER.search(description) else "switch", description
            )
        elif line.startswith("#") and "IB#" in line:
            columns = [" ".join(cell.split()) for cell in line.split(":")]
            missing = [column for column in COLUMNS if column not in columns]
            if missing:
                raise InputError(f"line {number}: the column '{missing[0]}' is missing")
        elif line.startswith("#"):
            notes.captured_at = notes.captured_at or capture_time(line)
        elif guid and columns and re.match(r"[\w/]++\s*+:\s*+[0-9]", line):
            rows.append(NetDumpRow(number, guid, _cells(number, line, columns)))
        else:
            skip_line(notes, number, line)
    return rows


def _cells(number: int, line: str, columns: list[str]) -> dict[str, str]:
    # The description comes last, and may hold colons.
    values = [cell.strip() for cell in line.split(":", len(columns) - 1)]
    cells = dict.fromkeys(columns, "") | dict(zip(columns, values, strict=False))
    is_whole = cells["Sta"] == "DOWN" or (
        len(values) == len(columns) and values[-1].count('"') != 1
    )
    if not is_whole or not NUMBER.fullmatch(cells["IB#"]):
        raise InputError(
            f"line {number}: the row is damaged or cut short; the capture may be truncated"
        )
    return cells


def _add_adapter(subnet: Subnet, row: NetDumpRow, guid: str) -> None:
    description, port = row.cells["Neighbor Description"].strip('"'), row.cells["N#"]
    is_switch = SWITCH.match(description) or (
        " " not in description and names.is_switch(description)
    )
    if is_switch or not NUMBER.fullmatch(port) or int(port) > MOST_ADAPTER_PORTS:
        raise InputError(
            f"line {row.number}: the port leads to {description[:80]!r}, which has no record of its own. "
            "The capture is truncated; capture it again"
        )
    subnet.add_chip(guid, "adapter", description)
    subnet.add_cable(row.end, CableEnd(guid, int(port)), row.rate, row.number)
