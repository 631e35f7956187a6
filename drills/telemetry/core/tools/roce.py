"""How a RoCE port is set: mlnx_qos for PFC, and the files under /sys/class/net/*/ecn for ECN."""

import re

from drills.telemetry.core.tools.report import ToolReport, ToolTextError

MLNX_QOS = re.compile(r"Priority trust state:|PFC configuration:")
ECN = re.compile(r"/net/([\w.-]{1,30})/ecn/roce_(np|rp)/enable/([0-7]):[ \t]*+([01])")
TRUST = re.compile(r"Priority trust state: *(\w+)")
ENABLED = re.compile(r"^[ \t]*+enabled((?:[ \t]++[01]){8})", re.MULTILINE)
DSCP = re.compile(r"prio:([0-7]) dscp:([\d,]{1,200})")
COMMAND = re.compile(r"mlnx_qos +(?:-i|--interface)[ =]*([\w.-]{1,30})")
# The mark that RoCE traffic most often carries.
ROCE_DSCP = 26


def read_mlnx_qos(text: str, report: ToolReport) -> None:
    if len(ENABLED.findall(text)) > 1:
        raise ToolTextError(
            "it holds several runs of mlnx_qos; give each interface a file of its own"
        )
    trust = found[1] if (found := TRUST.search(text)) else None
    flags = found[1].split() if (found := ENABLED.search(text)) else None
    lossless = (
        None if flags is None else [priority for priority, flag in enumerate(flags) if flag == "1"]
    )
    by_dscp = {
        int(mark): int(priority)
        for priority, marks in DSCP.findall(text)
        for mark in marks.split(",")
        if mark
    }
    report.summary = {
        "trust": trust,
        "pfc_enabled_priorities": lossless,
        "dscp_26_priority": by_dscp.get(ROCE_DSCP),
        "interface": found[1] if (found := COMMAND.search(text)) else None,
    }
    if trust is None or lossless is None:
        report.find("output-cut-off", "gap", "The trust state or the PFC table is missing.")
    if lossless == []:
        report.find(
            "pfc-off", "warning", "PFC is off on every priority, so RoCE is lossy on this port."
        )
    elif lossless and by_dscp.get(ROCE_DSCP, lossless[0]) not in lossless:
        message = f"DSCP {ROCE_DSCP}, RoCE's usual mark, goes to priority {by_dscp[ROCE_DSCP]}, which has no PFC."
        report.find("pfc-wrong-priority", "warning", message)
    elif lossless and len(lossless) == 8:
        report.find(
            "pfc-on-everything",
            "warning",
            "PFC is on for every priority, so it pauses congestion notices.",
        )
    if trust == "pcp":
        report.find(
            "trust-pcp",
            "warning",
            "The port trusts PCP, so traffic without a VLAN tag loses its priority.",
        )
    if ECN.search(text):
        read_ecn(text, report)


def read_ecn(text: str, report: ToolReport) -> None:
    """ECN works only where a port both sends congestion notices (np) and slows down for them (rp)."""
    sides: dict[str, dict[tuple[str, int], bool]] = {}
    for device, side, priority, flag in ECN.findall(text):
        sides.setdefault(device, {})[side, int(priority)] = flag == "1"
    enabled = {
        device: [
            priority
            for priority in range(8)
            if flags.get(("np", priority)) and flags.get(("rp", priority))
        ]
        for device, flags in sides.items()
    }
    for device, flags in sides.items():
        if len(flags) < 16:
            del enabled[device]
            report.find(
                "output-cut-off",
                "gap",
                f"{device}: some of its 16 ECN settings are missing.",
                device=device,
            )
        elif not enabled[device]:
            report.find(
                "ecn-off",
                "warning",
                f"{device}: no priority has ECN on in both directions.",
                device=device,
            )
    report.summary["ecn_enabled_priorities"] = enabled
