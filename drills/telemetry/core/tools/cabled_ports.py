"""A host's list of ports against the cables that the topology gives it. The tools print no end mark."""

from string import digits

from drills.telemetry.core.tools.report import CoveredPort, ToolReport
from topology.core.fabric import Link
from topology.core.names import Resolver
from topology.core.wording import some

PORTS_NOT_SHOWN = "ports-not-shown"
LISTING_FORMATS = ("ibstat", "ibstatus", "ibv_devinfo")


def note_missing_ports(report: ToolReport, names: Resolver, host: str = "") -> None:
    """`host` is where it ran, for an output that does not say."""
    if report.format not in LISTING_FORMATS:
        return
    by_host: dict[str, list[CoveredPort]] = {}
    for port in report.coverage.ports:
        by_host.setdefault(port.host or host, []).append(port)
    for name, ports in by_host.items():
        by_guid = (names.device_with_guid(port.guid) for port in ports if port.guid)
        device = names.reported(name) or next(filter(None, by_guid), None)
        if device and not names.fabric.devices_by_name[device].is_switch:
            _note_host(device, ports, names, report)
    report.conclude()


def _note_host(device: str, ports: list[CoveredPort], names: Resolver, report: ToolReport) -> None:
    cables = [_cable_of(device, port, names) for port in ports]
    unseen = [link.port_on(device) for link in names.fabric.cables_of(device) if link not in cables]
    # A port that the topology names otherwise may be any of those that match no cable.
    styles = {port.device.rstrip(digits) for port in ports}
    is_named_alike = any(name.rstrip(digits) in styles for name in unseen)
    if is_named_alike or len(unseen) > cables.count(None):
        message = (
            f"The topology gives {device} cabled ports that are not shown: {some(unseen)}. "
            "The output is cut off or of one adapter, or an adapter has gone."
        )
        report.find(PORTS_NOT_SHOWN, "gap", message, host=device)


def _cable_of(device: str, port: CoveredPort, names: Resolver) -> Link | None:
    index = names.link_with_guid(port.guid)
    if index is not None:
        return names.fabric.links[index]
    numbered = names.link_at(device, f"{port.device}/{port.port}")
    return numbered or (names.link_at(device, port.device) if port.port == "1" else None)
