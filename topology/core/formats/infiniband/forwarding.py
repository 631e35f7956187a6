"""Unicast forwarding tables, as `dump_fts`, `ibroute`, OpenSM and ibdiagnet write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from fabricops.common.errors import InputError
from topology.core.formats.infiniband.subnet import guid_from
from topology.core.formats.reading import InputFile, naming_file

HEADER = re.compile(
    r"(?:Unicast lids \[[^\]]*+\] of switch .{0,400}?guid|.{0,100}?dump_ucast_routes: Switch) 0x([0-9a-fA-F]{1,16})\b"
)
# A hexadecimal LID and a decimal port.
ROW = re.compile(r"0x([0-9a-fA-F]{1,4})\s++(?::\s*+)?([0-9]{1,3}|UNREACHABLE)(?!\w)")
PORT_GUID = re.compile(r"portguid 0x([0-9a-fA-F]{16})")
LAST_LID = re.compile(r"Unicast lids \[0x[0-9a-f]{1,4}-0x([0-9a-f]{1,4})\]")
FOOTER = re.compile(r"[0-9]+ (valid )?lids dumped")
NO_PORT = 255


@dataclass
class Tables:
    # By a switch's GUID, the port out of which it sends each LID.
    ports: dict[str, dict[int, int]] = field(default_factory=dict)
    # By a port's GUID, its LIDs, where the file says.
    lids: dict[str, set[int]] = field(default_factory=dict)
    # The highest LID that the headers announce.
    last_lid: int = 0

    @property
    def lacks_last_lid(self) -> bool:
        """dump_fts and ibroute read blocks of 64, and stop one short where the last LID opens a block."""
        opens_block = self.last_lid > 0 and self.last_lid % 64 == 0
        return opens_block and not any(self.last_lid in table for table in self.ports.values())


def read_tables(sources: Iterable[InputFile]) -> Tables:
    """Several files are of several switches."""
    tables = Tables()
    for source in sources:
        with naming_file(source.filename):
            _add(tables, source)
    return tables


def _add(tables: Tables, source: InputFile) -> None:
    table: dict[int, int] | None = None
    # The line of a header whose footer has not come yet. `.fdbs` files have none.
    opened_at, known = None, len(tables.ports)
    for number, line in source.lines():
        row = ROW.match(line)
        if row:
            if table is None:
                raise InputError(
                    f"line {number}: a route follows no line that names its switch; the start is missing or damaged"
                )
            _add_row(tables, table, row)
        elif line.startswith("Multicast mlids"):
            raise InputError(f"line {number}: these are multicast tables; dump them without -M")
        elif FOOTER.match(line):
            table, opened_at = None, None
        elif header := HEADER.match(line):
            _require_closed(opened_at)
            opened_at = number if line.startswith("Unicast") else None
            last = LAST_LID.match(line)
            if last:
                tables.last_lid = max(tables.last_lid, int(last[1], 16))
            guid = guid_from(header[1])
            if guid in tables.ports:
                raise InputError(
                    f"line {number}: a second table for the switch {guid}; give one dump of each switch"
                )
            table = tables.ports[guid] = {}
    if len(tables.ports) == known:
        raise InputError(
            "it has no forwarding table. Give the output of dump_fts or ibroute, or an OpenSM dump"
        )
    _require_closed(opened_at)


def _add_row(tables: Tables, table: dict[int, int], row: re.Match[str]) -> None:
    lid = int(row[1], 16)
    if row[2] != "UNREACHABLE" and int(row[2]) != NO_PORT:
        table[lid] = int(row[2])
    owner = PORT_GUID.search(row.string)
    if owner:
        tables.lids.setdefault(f"0x{owner[1].lower()}", set()).add(lid)


def _require_closed(opened_at: int | None) -> None:
    if opened_at:
        raise InputError(
            f"line {opened_at}: this table does not end in 'lids dumped'. It is cut off; dump it again"
        )
