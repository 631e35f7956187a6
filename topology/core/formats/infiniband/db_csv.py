"""ibdiagnet2.db_csv: many CSV sections in one file. Its rows hold keys (MKey, Sm_Key), so no message quotes them."""

import csv
from collections.abc import Iterator

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.formats.infiniband.assembly import assemble
from topology.core.formats.infiniband.ibnetdiscover import parse_time
from topology.core.formats.infiniband.subnet import CableEnd, Kind, Rate, Subnet, rate_of
from topology.core.formats.reading import InputFile, Notes
from topology.core.wording import counted

REQUIRED = ("NODES", "PORTS", "LINKS")
OPTIONAL = ("RUN_INFO", "NODES_INFO", "SM_INFO")
KINDS: dict[int, Kind] = {1: "adapter", 2: "switch", 3: "router"}
WIDTHS = {1: 1, 2: 4, 4: 8, 8: 12, 16: 2}
# Fastest first: a port at an extended speed may keep a legacy bit set as well.
SPEED_BITS = {
    1 << 24: "XDR",
    0x800: "NDR",
    0x400: "HDR",
    0x200: "EDR",
    0x100: "FDR",
    1 << 16: "FDR10",
    4: "QDR",
    2: "DDR",
    1: "SDR",
}
ACTIVE = 4
MASTER_OR_STANDBY = (3, 2)

Lines = list[tuple[int, str]]


class Record:
    def __init__(self, number: int, cells: dict[str, str]) -> None:
        self.number, self.cells = number, cells

    def text(self, column: str) -> str:
        if column.lower() not in self.cells:
            raise InputError(f"line {self.number}: the column {column} is missing")
        return self.cells[column.lower()]

    def integer(self, column: str) -> int:
        """N/A is zero, which means "none" in every column that is read."""
        text = self.text(column)
        if text == "N/A":
            return 0
        base = 16 if text.startswith("0x") else 10
        try:
            return int(text[:18], base)
        except ValueError:
            raise InputError(f"line {self.number}: {column} is not a number") from None

    def guid(self, column: str) -> str:
        return f"0x{abs(self.integer(column)):016x}"


def read(source: InputFile, notes: Notes) -> Topology:
    sections = _sections(source)
    subnet = Subnet()
    for record in _records(sections["NODES"]):
        chip = subnet.add_chip(
            record.guid("NodeGUID"),
            KINDS.get(record.integer("NodeType"), "router"),
            record.text("NodeDesc"),
        )
        chip.system_guid = (
            record.guid("SystemImageGUID") if record.integer("SystemImageGUID") else None
        )
    _add_links(subnet, sections["LINKS"], _active_ports(subnet, sections["PORTS"]), notes)
    for record in _records(sections.get("NODES_INFO", [])):
        version = [
            record.integer(f"FWInfo_Extended_{part}") for part in ("Major", "Minor", "SubMinor")
        ]
        if any(version) and record.guid("NodeGUID") in subnet.chips:
            subnet.chips[record.guid("NodeGUID")].firmware = "{}.{}.{:04}".format(*version)
    for record in _records(sections.get("SM_INFO", [])):
        if record.integer("SmState") in MASTER_OR_STANDBY:
            subnet.managers[record.guid("NodeGUID")] = record.integer("Priority") % 16
    for record in _records(sections.get("RUN_INFO", [])):
        notes.captured_at = parse_time(record.cells.get("date", ""))
    return assemble(subnet, source.fabric_name, notes)


def _sections(source: InputFile) -> dict[str, Lines]:
    sections: dict[str, Lines] = {}
    current = None
    for number, line in source.lines():
        if line.startswith("START_") and line[6:] in REQUIRED + OPTIONAL and current is None:
            current = line[6:]
            sections[current] = []
        elif line == f"END_{current}":
            current = None
        elif current:
            sections[current].append((number, line))
    if current:
        raise InputError(f"the section {current} has no END_{current}; the file is truncated")
    missing = [name for name in REQUIRED if name not in sections]
    if missing:
        raise InputError(
            f"it has no START_{missing[0]} section; the file is truncated, or not an ibdiagnet2.db_csv"
        )
    return sections


def _records(lines: Lines) -> Iterator[Record]:
    header: list[str] = []
    for number, line in lines:
        try:
            cells = next(csv.reader([line], skipinitialspace=True))
        except csv.Error:
            raise InputError(f"line {number}: not valid CSV") from None
        if header:
            yield Record(number, dict(zip(header, cells, strict=False)))
        else:
            header = [cell.lower() for cell in cells]


def _active_ports(subnet: Subnet, lines: Lines) -> dict[CableEnd, Rate | None]:
    rates = {}
    for record in _records(lines):
        end = CableEnd(record.guid("NodeGuid"), record.integer("PortNum"))
        if end.guid in subnet.chips and subnet.chips[end.guid].kind != "switch":
            subnet.chips[end.guid].port_guids[end.port] = record.guid("PortGuid")
        if record.integer("PortState") == ACTIVE:
            bits = record.integer("LinkSpeedActv")
            # A bit above those known is a newer speed, not the legacy one beside it.
            speed = next((name for bit, name in SPEED_BITS.items() if bits & bit), "")
            known = not bits & ~sum(SPEED_BITS)
            rates[end] = (
                rate_of(WIDTHS.get(record.integer("LinkWidthActv"), 0), speed) if known else None
            )
    return rates


def _add_links(
    subnet: Subnet, lines: Lines, active: dict[CableEnd, Rate | None], notes: Notes
) -> None:
    inactive = []
    for record in _records(lines):
        near, far = (
            CableEnd(record.guid(f"NodeGuid{side}"), record.integer(f"PortNum{side}"))
            for side in (1, 2)
        )
        absent = [end.guid for end in (near, far) if end.guid not in subnet.chips]
        if absent:
            raise InputError(
                f"line {record.number}: the link leads to {absent[0]}, which is not among the NODES"
            )
        if near in active and far in active:
            subnet.add_cable(
                near,
                far,
                min(filter(None, (active[near], active[far])), default=None),
                record.number,
            )
        else:
            inactive.append(record.number)
    if inactive:
        notes.warnings.append(
            f"Left out, as not active: {counted(len(inactive), 'link')}, from line {inactive[0]}."
        )
