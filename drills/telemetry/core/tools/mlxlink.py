"""mlxlink and mstlink: one port's state, its firmware's own diagnosis, its counters (-c) and its module (-m)."""

import re
from dataclasses import dataclass, field

from drills.telemetry.core.tools.endings import note_unfinished_record
from drills.telemetry.core.tools.lines import figure, lines_of, quoted, whole_number
from drills.telemetry.core.tools.link_quality import note_error_rates, note_module
from drills.telemetry.core.tools.port_counters import note_counters
from drills.telemetry.core.tools.report import ToolReport
from topology.core.formats.rates import parse_rate

SIGNATURE = re.compile(r'^[ \t]*+"?Operational Info\b', re.MULTILINE)
KNOWN = re.compile(
    r'^"?(?:(?:Symbol|(?:Effective|Raw) Physical) Errors|Link (?:Down|Error Recovery) Counter|Recommendation)\b'
    r"|Error Code Response *: (?:N/A|ConfigUndefined|ConfigSuccess)"
)
COMMAND = re.compile(r"\bm(?:lx|st)link\b.{0,200}?(?:-d|--device)[ =]([\w./:-]{1,80})")
PORT_OPTION = re.compile(r" (?:-p|--port)[ =]([\d/]{1,12})")
# Ethernet's name for a link that is up is that of its negotiation's state.
LINK_UP = ("linkup", "eth_an_fsm_enable", "n/a")
COUNTERS = {
    "symbol errors": "SymbolErrorCounter",
    "link down counter": "LinkDownedCounter",
    "link error recovery counter": "LinkErrorRecoveryCounter",
}
RATES = {"raw": "raw physical ber", "effective": "effective physical ber", "symbol": "symbol ber"}
# Versions differ in which of these they print last. Ethernet has no count of recoveries.
FIRST_COUNTER = "time since last clear [min]"
LAST_COUNTERS = ("raw physical ber", "link error recovery counter")


@dataclass
class MlxlinkPort:
    device: str = ""
    number: str = ""
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def place(self) -> dict[str, str]:
        return {"device": self.device, "port": self.number}

    @property
    def is_active(self) -> bool:
        return (
            self.fields.get("state") == "Active"
            and self.fields.get("physical state", "n/a").lower() in LINK_UP
        )

    @property
    def gbps(self) -> float | None:
        speed = self.fields.get("speed", "")
        if speed.startswith("IB-"):
            return (
                parse_rate(f"{self.fields['width']} {speed[3:]}")
                if "width" in self.fields
                else None
            )
        return parse_rate(speed) if "G" in speed else None

    def __str__(self) -> str:
        return " port ".join(filter(None, (self.device, self.number))) or "The port"


def read(text: str, report: ToolReport) -> None:
    ports = _parse(text)
    for port in ports:
        report.cover(**port.place)
        _note_state(port, report)
        _note_readings(port, report)
        version = port.fields.get("firmware version")
        if version:
            report.context.software_versions["firmware"] = version
    _note_ending(text, ports, report)
    report.summary = {"ports": len(ports), "active_ports": sum(port.is_active for port in ports)}


def _note_ending(text: str, ports: list[MlxlinkPort], report: ToolReport) -> None:
    *_, last = lines_of(text)
    if text.count("{") > text.count("}") or last.endswith(" Info") or not last.strip("-"):
        report.find("output-cut-off", "gap", "It ends in the middle of a section.")
    is_infiniband = bool(ports) and ports[-1].fields.get("speed", "").startswith("IB-")
    for name in LAST_COUNTERS if is_infiniband else LAST_COUNTERS[:1]:
        note_unfinished_record([port.fields for port in ports[-1:]], report, {FIRST_COUNTER: name})


def _parse(text: str) -> list[MlxlinkPort]:
    """The output does not name its port. A command line above it does."""
    ports: list[MlxlinkPort] = []
    coming = MlxlinkPort()
    for line in lines_of(text):
        command = COMMAND.search(line)
        if command:
            option = PORT_OPTION.search(line)
            coming = MlxlinkPort(command[1], option[1] if option else "")
        elif SIGNATURE.match(line):
            ports.append(coming)
            coming = MlxlinkPort()
        elif ports and ":" in line:
            # With --json, the same fields are in quotation marks.
            name, _, value = line.partition(":")
            ports[-1].fields.setdefault(name.strip(' \t"').lower(), value.strip(' \t",'))
    return ports


def _note_state(port: MlxlinkPort, report: ToolReport) -> None:
    state, opcode = port.fields.get("state"), port.fields.get("status opcode")
    if port.is_active:
        report.measure("link_rate", "Gb/s", port.gbps, **port.place)
    elif state:
        physical = port.fields.get("physical state", "no physical state")
        report.find("port-down", "error", f"{port} is {state} ({physical}).", **port.place)
    advice = port.fields.get("recommendation", "")
    if whole_number(opcode or ""):
        report.find(
            "link-fault", "error", f"{port} has status {opcode}: {quoted(advice)}.", **port.place
        )
    elif not state or opcode != "0":
        report.find(
            "output-cut-off", "gap", f"{port} has no state, or no status opcode.", **port.place
        )
    elif advice and not advice.lower().startswith("no issue"):
        report.find(
            "unknown-message",
            "gap",
            f"{port} has the recommendation {quoted(advice)}.",
            **port.place,
        )


def _note_readings(port: MlxlinkPort, report: ToolReport) -> None:
    fields = port.fields
    counts = {ours: whole_number(fields.get(theirs, "")) for theirs, ours in COUNTERS.items()}
    counters = {name: value for name, value in counts.items() if value is not None}
    note_counters(counters, str(port), report, wide=frozenset(counters), **port.place)
    rates = {kind: figure(fields.get(name, "")) for kind, name in RATES.items()}
    note_error_rates(rates, str(port), report, **port.place)
    if rates["effective"] is None and port.is_active:
        message = f"{port} has no effective bit-error rate here, so its errors are unknown. Run mlxlink with -c."
        report.find("counter-absent", "gap", message, **port.place)
    # The module's own limits follow its readings, in brackets.
    powers = fields.get("rx power current [dbm]", "").partition("[")[0].split(",")
    note_module(fields.get("temperature [c]", ""), powers, str(port), report, **port.place)
