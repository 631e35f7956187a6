"""ibqueryerrors. It leaves out counters that are zero, suppressed, or under their thresholds."""

import re

from drills.telemetry.core.tools.lines import lines_of, quoted
from drills.telemetry.core.tools.port_counters import (
    BITS,
    ERROR_COUNTERS,
    OLD_NAMES,
    named,
    note_counters,
)
from drills.telemetry.core.tools.report import ToolReport
from topology.core.spellings import full_guid

SIGNATURE = re.compile(
    r"GUID 0x[0-9a-f]{1,16} port (?:\d+|ALL):|## Summary: \d+ nodes checked|ibqueryerrors: iberror"
)
NODE = re.compile(r'(?:Errors|Data Counters) for (?:0x\w+ )?"(.*)"')
PORT = re.compile(r"GUID (0x[0-9a-f]{1,16}) port (\d{1,3}|ALL):")
COUNTER = re.compile(r"\[(\w{1,60}) == (\d{1,20})( \()?")
SUMMARY = re.compile(
    r"Summary: (\d{1,9}) nodes checked[^\n]{0,80}\s{1,9}## {1,20}(\d{1,9}) ports checked"
)
BAD_PORTS = re.compile(r"ports checked, (\d{1,9}) ports have errors")
SUPPRESSED = re.compile(r"(?:## Suppressed|Suppressing):[ \t]*+(\w[^\n]*)")
THRESHOLD = re.compile(r"\[(\w{1,60}) = 0*[1-9]\d{0,19}\]")
UNANSWERED = re.compile(
    r"iberror|query failed|_do_madrpc failed|Failed to|bad status|\b[1-9]\d* PMA query failures"
)
KNOWN = re.compile(
    rf"^{NODE.pattern}|^## +(?:\d+ ports checked|0 PMA)|^Link info:|{UNANSWERED.pattern}"
)
TRAFFIC = re.compile(r"Port\w+(?:Data|Pkts)")


def read(text: str, report: ToolReport) -> None:
    ports = _ports(text, report)
    stuck = sum(_note_port(guid, port, *entry, report) for (guid, port), entry in ports.items())
    summaries = [(int(nodes), int(checked)) for nodes, checked in SUMMARY.findall(text)]
    nodes, checked = summaries[-1] if summaries else (None, None)
    report.summary = {
        "nodes_checked": nodes,
        "ports_checked": checked,
        "ports_with_errors": len(ports),
        "saturated_counters": stuck,
    }
    bad = max(map(int, BAD_PORTS.findall(text)), default=0)
    _, ending, rest = text.rpartition("## Suppressed:")
    if not summaries or not all(count for _, count in summaries):
        report.find(
            "output-cut-off",
            "gap",
            "No summary says that any ports were checked, so some may be missing.",
        )
    elif bad > len(ports):
        report.find(
            "output-cut-off",
            "gap",
            f"The summary counts {bad} ports with errors; {len(ports)} are listed.",
        )
    elif not ending or SIGNATURE.search(rest) or NODE.search(rest):
        report.find(
            "output-cut-off",
            "gap",
            "It does not end with “## Suppressed:”, so what it left out is unknown.",
        )
    _note_hidden([name for line in SUPPRESSED.findall(text) for name in line.split()], "-s", report)
    _note_hidden(THRESHOLD.findall(text), "a threshold", report)
    if checked and not any(finding.severity == "gap" for finding in report.findings):
        report.coverage.unnamed_ports = max(checked - len(ports), 0)
        report.coverage.counters += ERROR_COUNTERS


def _ports(text: str, report: ToolReport) -> dict[tuple[str, str], tuple[str, str]]:
    """Those with errors, by GUID and number: the node's description, and the line."""
    description, is_traffic_only = "", "Data Counters for" in text
    ports: dict[tuple[str, str], tuple[str, str]] = {}
    for line in lines_of(text):
        found = NODE.match(line)
        if found:
            description = found[1]
        elif found := PORT.match(line):
            names = [name for name, _, _ in COUNTER.findall(line)]
            if line.count("[") != len(names):
                report.find("row-unreadable", "gap", f"A counter cannot be read: {quoted(line)}.")
            if not names or not all(map(TRAFFIC.fullmatch, names)):
                ports[full_guid(found[1]), found[2]] = (description, line)
            else:
                is_traffic_only = True
        elif UNANSWERED.search(line):
            report.find("query-failed", "gap", f"Some ports were not read: {quoted(line)}.")
    if is_traffic_only:
        report.find(
            "counter-absent", "gap", "With --counters, ibqueryerrors reads no error counter."
        )
    # `port ALL` repeats its switch's ports, so it counts only where they are not listed.
    itemised = {guid for guid, port in ports if port != "ALL"}
    return {
        (guid, port): entry
        for (guid, port), entry in ports.items()
        if port != "ALL" or guid not in itemised
    }


def _note_hidden(names: list[str], cause: str, report: ToolReport) -> None:
    """Waits and traffic are not judged, so hiding them hides nothing."""
    hidden = [name for name in dict.fromkeys(names) if BITS.get(OLD_NAMES.get(name, name), 0) < 32]
    if hidden:
        report.find(
            "counters-suppressed",
            "gap",
            f"Left out by {cause}, and so unknown: {', '.join(hidden)[:300]}.",
        )


def _note_port(guid: str, port: str, description: str, line: str, report: ToolReport) -> int:
    found = COUNTER.findall(line)
    counters = {name: int(value) for name, value, _ in found}
    wide = frozenset(name for name, _, rounded in found if rounded)
    names = named(description)
    label = f"{' '.join(names.values()) or guid} port {port}"
    return len(note_counters(counters, label, report, wide=wide, guid=guid, port=port, **names))
