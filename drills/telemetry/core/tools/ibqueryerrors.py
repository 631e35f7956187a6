"""ibqueryerrors. It leaves out counters that are zero, and those that it was told to suppress."""

import re

from drills.telemetry.core.tools.lines import full_guid, lines_of, quoted
from drills.telemetry.core.tools.port_counters import named, note_counters
from drills.telemetry.core.tools.report import ToolReport

SIGNATURE = re.compile(r"GUID 0x[0-9a-f]{1,16} port (?:\d+|ALL):|## Summary: \d+ nodes checked|ibqueryerrors: iberror")
NODE = re.compile(r'Errors for (?:0x\w+ )?"(.*)"')
PORT = re.compile(r"GUID (0x[0-9a-f]{1,16}) port (\d{1,3}|ALL):")
COUNTER = re.compile(r"\[(\w{1,60}) == (\d{1,20})( \()?")
SUMMARY = re.compile(r"Summary: (\d{1,9}) nodes checked[^\n]{0,80}\s{1,9}## {1,20}(\d{1,9}) ports checked")
BAD_PORTS = re.compile(r"ports checked, (\d{1,9}) ports have errors")
SUPPRESSED = re.compile(r"## Suppressed:[ \t]*+(\w[^\n]*)")
UNANSWERED = re.compile(r"iberror|query failed|_do_madrpc failed|Failed to")


def read(text: str, report: ToolReport) -> None:
    description = ""
    ports: dict[tuple[str, str], tuple[str, str]] = {}
    for line in lines_of(text):
        if found := NODE.match(line):
            description = found[1]
        elif found := PORT.match(line):
            ports[full_guid(found[1]), found[2]] = (description, line)
        elif UNANSWERED.search(line):
            report.find("query-failed", "gap", f"Some ports were not read: {quoted(line)}.")
    # `port ALL` repeats its switch's ports, so it counts only where they are not listed.
    itemised = {guid for guid, port in ports if port != "ALL"}
    ports = {(guid, port): entry for (guid, port), entry in ports.items() if port != "ALL" or guid not in itemised}
    stuck = sum(_note_port(guid, port, *entry, report) for (guid, port), entry in ports.items())
    summary = SUMMARY.search(text)
    report.summary = {
        "nodes_checked": int(summary[1]) if summary else None,
        "ports_checked": int(summary[2]) if summary else None,
        "ports_with_errors": len(ports),
        "saturated_counters": stuck,
    }
    if not summary or not int(summary[2]):
        report.find("output-cut-off", "gap", "No summary says that any ports were checked, so some may be missing.")
    elif (bad := BAD_PORTS.search(text)) and int(bad[1]) > len(ports):
        report.find("output-cut-off", "gap", f"The summary counts {bad[1]} ports with errors; {len(ports)} are listed.")
    if found := SUPPRESSED.search(text):
        report.find("counters-suppressed", "gap", f"Left out by -s, and so unknown: {found[1].strip()[:300]}.")


def _note_port(guid: str, port: str, description: str, line: str, report: ToolReport) -> int:
    found = COUNTER.findall(line)
    counters = {name: int(value) for name, value, _ in found}
    wide = frozenset(name for name, _, rounded in found if rounded)
    names = named(description)
    label = f"{' '.join(names.values()) or guid} port {port}"
    return len(note_counters(counters, label, report, wide=wide, guid=guid, port=port, **names))
