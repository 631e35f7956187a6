"""An adapter's own counters: `ethtool -S`, and `rdma statistic` for EFA and RoCE."""

import re

from drills.telemetry.core.tools.endings import note_unfinished_record
from drills.telemetry.core.tools.lines import PROMPT, lines_of
from drills.telemetry.core.tools.report import Severity, ToolReport, ToolTextError

ETHTOOL = re.compile(r"NIC statistics:|^[ \t]*+[rt]x_\w{1,80}: \d+[ \t]*$", re.MULTILINE)
RDMA_STATISTIC = re.compile(r"^[ \t]*+link [\w.-]{1,60}/\d+\s++[a-z_]{1,60} \d", re.MULTILINE)
ETHTOOL_COUNTER = re.compile(r"([\w\[][\w .:#\[\]/-]{0,100}?): +(-?\d{1,20})$")
ETHTOOL_KNOWN = re.compile(r"^[a-z][a-z0-9_.-]{0,100}[_.-][a-z0-9_.-]{1,100}: +\d{1,20}$")
COMMAND = re.compile(r"ethtool (?:-S|--statistics) +([\w.-]{1,30})")
LINK = re.compile(r"\blink ([\w.-]{1,60})/(\d+)")
RDMA_COUNTER = re.compile(r"\b([A-Za-z]\w{0,60}) (-?\d{1,20})\b")
PFC = re.compile(r"[rt]x_prio(\d)_pause")
PER_QUEUE = re.compile(r"(?:[rt]x|ch|queue)[_-]?\d|\[")
# Each vendor has its own names: rx_crc_errors_phy, rx_fcs_err_frames, rx_crc_errors.nic, port.rx_crc_errors.
CRC = re.compile(r"(?:crc|fcs)\w{0,12}err|bad_(?:crc|fcs)|rx_(?:crc|fcs)$")
LINK_ERRORS = re.compile(
    rf"{CRC.pattern}|icrc|symbol_err|uncorrect|illegal_bytes|align\w{{0,5}}_err|jabber|pause_storm_error"
)
# Work that failed. The cause may be anywhere on the path.
FAILURES = re.compile(
    r"(?:req|resp)_cqe_error|retries_exceeded|max_retry_exceeded|unrecoverable_err"
)
LOSSES = re.compile(
    r"discard|drop|link_down_events|pause_storm_warning|retrans_timeout_events|unresponsive_remote_events"
    r"|impaired_remote_conn_events|_wr_err|seq_err|out_of_sequence|local_ack_timeout_err|out_of_buffer"
    r"|rnr_nak_retry_err|roce_adp_retrans_to|mac_(?:local|remote)_faults|missed_errors"
)
ERROR_NAME = re.compile(r"err|fail|fault|timeout", re.IGNORECASE)
# Errors before correction are normal on a fast link, and work is flushed whenever a job is killed.
HARMLESS = re.compile(r"rx_err_lane_|cqe_flush_error|corrected|default")
EFA_HEALTH = (
    "retrans_pkts",
    "retrans_timeout_events",
    "unresponsive_remote_events",
    "impaired_remote_conn_events",
)
MANY_ERRORS = 10
# mlx5 prints its error counters between these.
ETHTOOL_LATER = {"tx_packets_phy": "link_down_events_phy"}
RDMA_LATER = {"duplicate_request": "req_cqe_error"}


def read_ethtool(text: str, report: ToolReport) -> None:
    adapters: list[tuple[str, dict[str, int]]] = [("", {})]
    for line in lines_of(text):
        found = COMMAND.search(line)
        if found:
            adapters.append((found[1], {}))
        elif line == "NIC statistics:" and adapters[-1][1]:
            adapters.append(("", {}))
        elif found := ETHTOOL_COUNTER.match(line):
            adapters[-1][1][found[1]] = int(found[2])
    note_unfinished_record([counters for _, counters in adapters], report, ETHTOOL_LATER)
    adapters = [(device, counters) for device, counters in adapters if counters]
    if not adapters:
        raise ToolTextError("it has no counters")
    matches = (PFC.fullmatch(name) for _, counters in adapters for name in counters)
    priorities = {int(match[1]) for match in matches if match}
    report.summary = {
        "counters": sum(len(counters) for _, counters in adapters),
        "pfc_priorities": sorted(priorities),
    }
    for device, counters in adapters:
        _note(counters, report, device=device)
        if not any(CRC.search(name.lower()) and "tx_" not in name for name in counters):
            report.find(
                "counter-absent",
                "gap",
                "No count of CRC errors is shown, so they are unknown.",
                device=device,
            )
    if not priorities:
        report.find(
            "pfc-counters-absent",
            "info",
            "No priority has pause counters: PFC is off, or they were left out.",
        )


def read_rdma_statistic(text: str, report: ToolReport) -> None:
    _, *parts = LINK.split("\n".join(line for line in lines_of(text) if not PROMPT.match(line)))
    links = []
    for device, port, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        counters = {name: int(value) for name, value in RDMA_COUNTER.findall(body)}
        links.append(counters)
        _note(counters, report, device=device, port=port)
        expected = ("packet_seq_err",) if "tx_pkts" not in counters else EFA_HEALTH
        absent = [name for name in expected if name not in counters]
        if absent:
            message = f"{device}: not reported, and so unknown: {', '.join(absent)}."
            report.find("counter-absent", "gap", message, device=device, port=port)
    note_unfinished_record(links, report, RDMA_LATER)
    report.summary = {"links": len(links), "counters": len(report.measurements)}


def _note(counters: dict[str, int], report: ToolReport, **place: str) -> None:
    label = f"{place['device']}: " if place["device"] else ""
    report.cover(**place)
    for name, value in counters.items():
        if not PER_QUEUE.match(name):
            if name.endswith("pause_duration"):
                unit = "us"
            elif "bytes" in name:
                unit = "bytes"
            else:
                unit = "count"
            report.measure(name, unit, value, **place)
        if value in (2**32 - 1, 2**64 - 1):
            report.find(
                "counter-saturated", "error", f"{label}{name} is stuck at its maximum.", **place
            )
        elif value > 0:
            # Flushed work counts among the errors of completion.
            flushed = (
                counters.get(name.replace("cqe_error", "cqe_flush_error"), 0)
                if "cqe_error" in name
                else 0
            )
            _judge(name.lower(), value - flushed, f"{label}{name} is {value:,}", report, place)


def _judge(name: str, count: int, fact: str, report: ToolReport, place: dict[str, str]) -> None:
    severity: Severity = "error" if count >= MANY_ERRORS else "warning"
    if count <= 0:
        return
    if LINK_ERRORS.search(name):
        report.find("link-errors", severity, f"{fact}.", **place)
    elif FAILURES.search(name):
        report.find("port-errors", severity, f"{fact}.", **place)
    elif LOSSES.search(name):
        if not PER_QUEUE.match(name):
            report.find("port-errors", "warning", f"{fact}.", **place)
    elif ERROR_NAME.search(name) and not HARMLESS.search(name):
        report.find("unknown-counter", "gap", f"{fact}, and no rule knows that counter.", **place)
