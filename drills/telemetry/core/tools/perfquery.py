"""perfquery, for one port or several."""

import re

from drills.telemetry.core.tools.endings import note_unfinished_record
from drills.telemetry.core.tools.lines import lines_of, quoted
from drills.telemetry.core.tools.port_counters import BITS, CABLE_COUNTERS, OLD_NAMES, note_counters
from drills.telemetry.core.tools.report import ToolReport
from topology.core.spellings import full_guid

SIGNATURE = re.compile(
    r"# Port (?:extended )?counters:|perfquery: iberror|(?:PortXmitData|SymbolErrorCounter):\.\."
)
HEADER = re.compile(r"# Port (extended )?counters: (?:Lid (\d+)|.{0,200}?) port (\d+)")
# The output names its port only by a LID. A command line above it may give the GUID.
COMMAND = re.compile(r"\bperfquery\b.{0,200}? (?:-G|--Guid)\b.{0,200}? (0x[0-9a-fA-F]{1,16})\b")
COUNTER = re.compile(r"(\w+):\.*(-?\d{1,20})$")
KNOWN = re.compile("iberror")
ALWAYS_LATER = {"PortRcvConstraintErrors": "VL15Dropped"}


def read(text: str, report: ToolReport) -> None:
    blocks: list[tuple[re.Match[str] | None, str, dict[str, int]]] = []
    guid = ""
    for line in lines_of(text):
        header = HEADER.match(line)
        if header:
            blocks.append((header, guid, {}))
            guid = ""
        elif found := COUNTER.match(line):
            blocks = blocks or [(None, "", {})]
            blocks[-1][2][OLD_NAMES.get(found[1], found[1])] = int(found[2])
        elif "perfquery" in line:
            command = COMMAND.search(line)
            guid = full_guid(command[1]) if command else ""
    stuck = []
    for header, guid, counters in blocks:
        extended, lid, port = header.groups("") if header else ("", "", "")
        label = f"LID {lid} port {port}" if lid else f"Port {port}".strip()
        wide = frozenset(BITS if extended else ())
        stuck += note_counters(
            counters,
            label,
            report,
            wide=wide,
            port=port,
            guid=guid,
            device=f"LID {lid}" if lid else "",
        )
        absent = [name for name in CABLE_COUNTERS if name not in counters]
        if absent:
            report.find(
                "counter-absent", "gap", f"{label}: not shown, and so unknown: {', '.join(absent)}."
            )
    note_unfinished_record([counters for _, _, counters in blocks], report, ALWAYS_LATER)
    report.summary = {
        "ports": len(blocks),
        "counters": len(report.measurements),
        "saturated": sorted(set(stuck)),
    }
    if "iberror" in text or not blocks:
        said = next(filter(KNOWN.search, lines_of(text)), "")
        report.find(
            "query-failed",
            "gap",
            f"A port did not answer: {quoted(said)}." if said else "No port answered.",
        )
