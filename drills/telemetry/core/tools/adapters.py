"""The state of a host's ports, from ibstat, ibstatus or ibv_devinfo."""

import re
from dataclasses import dataclass, field

from drills.telemetry.core.tools.lines import figure, lines_of, number, quoted
from drills.telemetry.core.tools.report import ToolReport
from drills.telemetry.core.tools.transport import note_transport
from topology.core.spellings import full_guid

IBSTAT = re.compile(
    r"^[ \t]*+(?:CA:? '|Physical state:|ibpanic:[^\n]{0,40}stat of IB)", re.MULTILINE
)
IBSTATUS = re.compile(r"Infiniband device '|Fatal error: +(?:No devices|device ')")
IBV_DEVINFO = re.compile(r"hca_id:|No IB devices found|Failed to get IB devices list")
ADAPTER = re.compile(r"CA:? '([^']+)'|hca_id:\s*(\S+)")
ADAPTER_AND_PORT = re.compile(r"Infiniband device '([^']+)' port (\d+) status:")
PORT = re.compile(r"Port (\d+):$|port:\s*(\d+)$")
FAILURE = re.compile(
    r"ibpanic:|No IB devices found|Failed to (?:get IB devices list|open device|query)"
    r"|Fatal error: +(?:No devices|device ')"
)
LINK_LAYERS = ("InfiniBand", "IB", "Ethernet", "Unknown", "Unspecified")
ENDING = re.compile(rf"^(?:Link |link_)layer:\s+(?:{'|'.join(LINK_LAYERS)})$")
WITHOUT_MANAGER = ("initializing", "initialize", "init", "armed")
STATES = ("active", *WITHOUT_MANAGER, "down", "active_defer", "nop")
WITHOUT_LINK = re.compile(r"sleep|polling|disabled|training|recovery|test", re.IGNORECASE)
# ibstatus puts a state's number before its name.
NUMBERED = re.compile(r"^\d: ")
# The NVSwitches of an HGX B200 or B300 board are managed through four ports of a ConnectX-7, at 100 Gb/s.
INNER_PORTS, INNER_GBPS, INNER_MODEL = 4, 100, "4129"
# The other tools' names for what ibstat prints.
SAME_AS = {
    "phys state": "physical state",
    "vendor_part_id": "ca type",
    "phys_state": "physical state",
    "link_layer": "link layer",
    "fw_ver": "firmware version",
    "phys_port_cnt": "number of ports",
}
# ibv_devinfo gives the signalling rate of the speeds up to FDR.
LANE_DATA_GBPS = {2.5: 2.0, 5.0: 4.0, 14.0: 13.64}


@dataclass
class AdapterPort:
    device: str
    number: str
    model: str = ""
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def state(self) -> str:
        return self.fields.get("state", "").partition(" ")[0].lower().removeprefix("port_")

    @property
    def is_ethernet(self) -> bool:
        return self.fields.get("link layer") == "Ethernet"

    @property
    def gbps(self) -> float | None:
        if "rate" in self.fields:
            return figure(self.fields["rate"].partition(" ")[0])
        lanes = number(self.fields.get("active_width", "").partition("X")[0])
        lane_gbps = number(self.fields.get("active_speed", "").partition(" ")[0])
        return lanes * LANE_DATA_GBPS.get(lane_gbps, lane_gbps) if lanes and lane_gbps else None

    @property
    def place(self) -> dict[str, str]:
        return {
            "device": self.device,
            "port": self.number,
            "guid": full_guid(self.fields.get("port guid", "")),
        }

    def __str__(self) -> str:
        return f"{self.device} port {self.number}".strip()


def read(text: str, report: ToolReport) -> None:
    adapters, ports = _parse(text)
    active = [port for port in ports if port.state == "active"]
    report.summary = {
        "ports": len(ports),
        "active_ports": len(active),
        "infiniband_ports": sum(
            port.fields.get("link layer") in ("InfiniBand", "IB") for port in ports
        ),
        "ethernet_ports": sum(port.is_ethernet for port in ports),
    }
    firmware = sorted(
        {fields["firmware version"] for fields in adapters if "firmware version" in fields}
    )
    if firmware:
        report.context.software_versions["firmware"] = ", ".join(firmware)
    infiniband = _without_inner([port for port in active if not port.is_ethernet])
    has_spares = _is_ethernet_spare(infiniband, [port for port in ports if port.is_ethernet])
    for port in ports:
        physical, is_spare = port.fields.get("physical state", ""), has_spares and port.is_ethernet
        note_state(str(port), port.state, physical, report, may_be_spare=is_spare, **port.place)
    for port in active:
        report.measure("link_rate", "Gb/s", port.gbps, **port.place)
    _compare_rates(infiniband, report)
    promised = sum(number(fields.get("number of ports", "")) or 1 for fields in adapters)
    # With -v, each port's physical state comes after its link layer and its rate.
    is_verbose = any("max_mr_size" in fields for fields in adapters)
    whole = (
        ports
        and (not is_verbose or "physical state" in ports[-1].fields)
        and len(ports) >= promised
        and all(
            port.state in STATES and port.fields.get("link layer") in LINK_LAYERS for port in ports
        )
    )
    failure = next((line for line in lines_of(text) if FAILURE.search(line)), "")
    if failure:
        report.find("adapter-missing", "error", f"An adapter could not be read: {quoted(failure)}.")
    elif not whole:
        report.find("output-cut-off", "gap", "The list of ports is not whole.")
    note_transport(text, report)


def _parse(text: str) -> tuple[list[dict[str, str]], list[AdapterPort]]:
    adapters: list[dict[str, str]] = []
    ports: list[AdapterPort] = []
    device = ""
    fields: dict[str, str] = {}
    for line in lines_of(text):
        found = ADAPTER.match(line)
        if found:
            device, fields = found[1] or found[2], {}
            adapters.append(fields)
        elif found := ADAPTER_AND_PORT.match(line):
            ports.append(AdapterPort(found[1], found[2]))
            fields = ports[-1].fields
        elif found := PORT.match(line):
            ports.append(
                AdapterPort(
                    device,
                    found[1] or found[2],
                    adapters[-1].get("ca type", "") if adapters else "",
                )
            )
            fields = ports[-1].fields
        else:
            name, _, value = line.partition(":")
            fields[SAME_AS.get(name, name.lower())] = NUMBERED.sub("", value.strip())
    return adapters, ports


def note_state(
    label: str, state: str, physical: str, report: ToolReport, *, may_be_spare: bool, **place: str
) -> bool:
    """Returns whether `state`, in lower case, is one that a port can have."""
    if state not in STATES:
        return False
    report.cover(**place)
    is_linked = not WITHOUT_LINK.search(physical)
    if state in WITHOUT_MANAGER:
        report.find(
            "port-without-sm",
            "error",
            f"{label} has a link, but no subnet manager has brought it up.",
            **place,
        )
    elif state != "active" or not is_linked:
        message = f"{label} is {state}" + (f" ({physical})." if physical else ".")
        if may_be_spare:
            report.find("ethernet-port-down", "info", message, **place)
        else:
            report.find("port-down", "error", message, **place)
    return True


def _without_inner(infiniband: list[AdapterPort]) -> list[AdapterPort]:
    inner = [
        port
        for port in infiniband
        if port.gbps == INNER_GBPS and (INNER_MODEL in port.model or not port.model)
    ]
    return (
        [port for port in infiniband if port not in inner]
        if len(inner) == INNER_PORTS
        else infiniband
    )


def _is_ethernet_spare(infiniband: list[AdapterPort], ethernet: list[AdapterPort]) -> bool:
    """An Ethernet port that is down may be a spare only on a host whose rails are InfiniBand."""
    working = [port for port in ethernet if port.state == "active"]
    if not infiniband or (len(working) > 1 and len(ethernet) >= len(infiniband)):
        return False
    if len(ethernet) > 2 * len(infiniband):
        return False
    return max((port.gbps or 0 for port in working), default=0) <= max(
        port.gbps or 0 for port in infiniband
    )


def _compare_rates(infiniband: list[AdapterPort], report: ToolReport) -> None:
    rates = [(port, rate) for port in infiniband if (rate := port.gbps)]
    fastest = max((rate for _, rate in rates), default=0)
    for port, rate in rates:
        if rate < fastest:
            message = f"{port} runs at {rate:g} Gb/s, and another port of this host at {fastest:g}."
            report.find("port-slower-than-peers", "warning", message, **port.place)
