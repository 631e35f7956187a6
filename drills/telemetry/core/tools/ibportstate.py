"""ibportstate, and `smpquery portinfo`, which prints the same fields."""

import re

from drills.telemetry.core.tools.adapters import note_state
from drills.telemetry.core.tools.endings import note_unfinished_record
from drills.telemetry.core.tools.lines import lines_of, quoted
from drills.telemetry.core.tools.report import ToolReport

SIGNATURE = re.compile(r"# Port info: [^\n]{1,200} port \d|ibportstate: iberror")
KNOWN = re.compile(r"Peer ports operating at active")
HEADER = re.compile(r"# (MLNX ext )?Port info: (?:Lid (\d{1,5})|(.{1,200}?)) port (\d{1,3})")
FIELD = re.compile(r"(\w{1,60}):\.*(.+)")
NEEDED = ("LinkState", "PhysLinkState", "LinkWidthActive", "LinkSpeedActive")
ALWAYS_LATER = {"LinkSpeedExtSupported": "LinkSpeedExtActive"}
AMOUNT = re.compile(r"(\d{1,3}(?:\.\d{1,9})?)(?:X| Gbps)")

Fields = dict[str, str]


def read(text: str, report: ToolReport) -> None:
    ports = _parse(text)
    for (device, number), fields in ports.items():
        label, place = f"{device} port {number}", {"device": device, "port": number}
        state, physical = fields.get("LinkState", "").lower(), fields.get("PhysLinkState", "")
        is_known = note_state(label, state, physical, report, may_be_spare=False, **place)
        if not is_known or not all(name in fields for name in NEEDED):
            report.find(
                "output-cut-off", "gap", f"{label}: its state, width or speed is missing.", **place
            )
        elif state == "active":
            _note_width_and_speed(label, fields, report, place)
    for line in filter(KNOWN.search, lines_of(text)):
        report.find(
            "link-degraded", "error", f"The link is below what both ends allow: {quoted(line)}."
        )
    note_unfinished_record(list(ports.values())[-1:], report, ALWAYS_LATER)
    if not ports:
        report.find("query-failed", "gap", "No port answered.")
    active = sum(fields.get("LinkState") == "Active" for fields in ports.values())
    report.summary = {"ports": len(ports), "active_ports": active}


def _parse(text: str) -> dict[tuple[str, str], Fields]:
    """A command that sets something prints the port before and after. The later counts."""
    ports: dict[tuple[str, str], Fields] = {}
    fields: Fields = {}
    for line in lines_of(text):
        header = HEADER.match(line)
        if header:
            fields = {}
            # NVIDIA's extension has fields of the same names, with other meanings.
            if not header[1]:
                ports[header[3] or f"LID {header[2]}", header[4]] = fields
        elif found := FIELD.match(line):
            fields[found[1]] = found[2]
    return ports


def _note_width_and_speed(
    label: str, fields: Fields, report: ToolReport, place: dict[str, str]
) -> None:
    lanes, widest = _highest(fields, "LinkWidthActive"), _highest(fields, "LinkWidthEnabled")
    speed = _highest(fields, "LinkSpeedActive", "LinkSpeedExtActive", "LinkSpeedExtActive2")
    fastest = _highest(fields, "LinkSpeedEnabled", "LinkSpeedExtEnabled", "LinkSpeedExtEnabled2")
    if not lanes or not speed:
        report.find(
            "row-unreadable", "gap", f"{label}: its width or speed cannot be read.", **place
        )
    elif lanes < widest or speed < fastest:
        # The far end may allow no more, as on a split cable. Nobody cables a single lane.
        message = (
            f"{label} runs {lanes:g} lanes at {speed:g} Gb/s, and allows {widest:g} at {fastest:g}."
        )
        report.find(
            "link-degraded", "error" if lanes == 1 < widest else "warning", message, **place
        )


def _highest(fields: Fields, *names: str) -> float:
    return max(
        (float(amount) for name in names for amount in AMOUNT.findall(fields.get(name, ""))),
        default=0,
    )
