"""ibdiagnet's files as tables: the sections of ibdiagnet2.db_csv, and its dumps in the same shape."""

import csv
import re
from collections.abc import Iterator

from drills.telemetry.core.tools.lines import lines_of
from drills.telemetry.core.tools.report import ToolTextError

Record = dict[str, str]  # by lower-case heading
Tables = dict[str, list[Record]]

WANTED = re.compile(r"RUN_INFO|NODES|SM_INFO|PM_INFO|CABLE_INFO|PHY_DB16|(?:ERRORS|WARNINGS)_\w+")
DUMP_PORT = re.compile(r"Port=(\d+) Lid=\w+ GUID=(0x\w+)(?: Device=\w+)? Port Name=(.*)")
DUMP_FIELD = re.compile(r"(\w[\w ]{0,60}?) ?[=:] *(.*)")
# ibdiagnet2.pm's names for the counters.
DUMP_COUNTERS = {
    "symbol_error_counter": "symbolerrorcounter",
    "link_error_recovery_counter": "linkerrorrecoverycounter",
    "link_down_counter": "linkdownedcounter",
    "port_xmit_discard": "portxmitdiscards",
}


def read_sections(text: str) -> tuple[Tables, str]:
    """The sections of a db_csv, and the name of one that is never closed."""
    tables: Tables = {}
    current = ""
    lines: list[str] = []
    for line in text.split("\n"):
        line = line.strip()
        if line.startswith("START_") and not current:
            current, lines = line[6:].rstrip(","), []
        elif line.rstrip(",") == f"END_{current}":
            if lines:
                tables[current] = list(_records(current, lines))
            current = ""
        elif line and WANTED.fullmatch(current):
            lines.append(line)
    if current and lines:
        tables[current] = list(_records(current, lines[:-1]))
    return tables, current


def _records(section: str, lines: list[str]) -> Iterator[Record]:
    rows = (next(csv.reader([line], skipinitialspace=True)) for line in lines)
    try:
        header = [cell.strip().lower() for cell in next(rows, [])]
        yield from (dict(zip(header, cells, strict=False)) for cells in rows)
    except csv.Error:
        raise ToolTextError(f"the section {section[:60]} is not valid CSV") from None


def read_port_dump(text: str) -> Tables:
    """ibdiagnet2.pm and ibdiagnet2.cables: a block for each port."""
    records: list[Record] = []
    for line in lines_of(text):
        found = DUMP_PORT.match(line)
        if found:
            records.append(
                {"portnum": found[1], "portguid": found[2], "nodedesc": found[3].partition("/")[0]}
            )
        elif records and (found := DUMP_FIELD.match(line)):
            name = found[1].lower()
            records[-1][DUMP_COUNTERS.get(name, re.sub("[_ ]", "", name))] = found[2]
    return {
        "PM_INFO": [record for record in records if "vendor" not in record],
        "CABLE_INFO": [record for record in records if "vendor" in record],
    }


def read_net_dump(text: str) -> Tables:
    """ibdiagnet2.net_dump_ext: columns parted by colons. The last, the node's description, may hold more of them."""
    header: list[str] = []
    records = []
    for line in lines_of(text):
        if "Effective BER" in line:
            header = [cell.strip().lower() for cell in line.split(":")]
        elif header and not line.startswith("#") and line.count(":") >= len(header) - 1:
            record = dict(
                zip(
                    header,
                    (cell.strip(' "') for cell in line.split(":", len(header) - 1)),
                    strict=True,
                )
            )
            names = {"portguid": "guid", "portnum": "#ib", "nodedesc": "node desc"}
            records.append(
                record | {ours: record.get(theirs, "") for ours, theirs in names.items()}
            )
    return {"BER": records}
