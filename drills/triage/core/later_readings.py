"""Whether a later output has read again what an earlier one showed at a port."""

from drills.telemetry.core.tools import Finding, Measurement
from drills.triage.core.cases import StoredOutput
from drills.triage.core.ports import PortName, cable_at, device_at
from topology.core.names import Resolver

# Tools that may read any port of the subnet, wherever they run.
COUNTER_FORMATS = ("ibqueryerrors", "ibdiagnet")
SUBNET_FORMATS = (*COUNTER_FORMATS, "perfquery", "ibportstate", "ibdiagnet-log")
# A large fabric always has a few links down, and a sweep does not count their ports.
NEARLY_ALL_SHARE = 0.9


def port_in(place: Finding | Measurement, capture: StoredOutput, names: Resolver) -> PortName:
    # A tool that reads the whole subnet names each port's node itself; the capture's host is only where it ran.
    is_local = capture.report.format not in SUBNET_FORMATS
    host = place.host or (capture.host if is_local else "")
    # By today's name, so that a port's counts from before and after a rename are one history.
    return PortName(names.reported(host) or host, place.device, place.port, place.guid)


class Readings:
    """What each of these outputs read at each port."""

    def __init__(self, captures: list[StoredOutput], names: Resolver) -> None:
        self.captures, self.names = captures, names
        self._by_capture: dict[int, dict[object, dict[str, float]]] = {}

    def at(self, capture: StoredOutput, port: PortName) -> dict[str, float]:
        """By metric."""
        if capture.id not in self._by_capture:
            self._by_capture[capture.id] = self._read(capture)
        return self._by_capture[capture.id].get(self._end(port), {})

    def is_read_again(self, source: StoredOutput, port: PortName, metrics: set[str]) -> bool:
        later = (each for each in self.captures if (each.at, each.id) > (source.at, source.id))
        return any(
            self._covers(each, source, port, metrics)
            for each in later
            if source.simulated or not each.simulated
        )

    def _covers(
        self, later: StoredOutput, source: StoredOutput, port: PortName, metrics: set[str]
    ) -> bool:
        report, read = later.report, self.at(later, port)
        if metrics and metrics <= read.keys():
            return True
        # ibqueryerrors leaves out what is zero, so its silence counts only if it read the port and hid nothing.
        is_whole = report.format == "ibqueryerrors" and not any(
            each.severity == "gap" for each in report.findings
        )
        if not is_whole or not metrics or not metrics <= set(report.coverage.counters):
            return False
        return bool(read) or self._is_of_whole_fabric(later, source)

    def _is_of_whole_fabric(self, sweep: StoredOutput, source: StoredOutput) -> bool:
        """It does not name the clean ports. Fewer than before may mean that the suspect cable has died."""
        fabric, summary = self.names.fabric, sweep.report.summary
        ports, nodes, ends = (
            summary["ports_checked"] or 0,
            summary["nodes_checked"] or 0,
            2 * len(fabric.links),
        )
        before = source.report.summary.get("ports_checked") or ends
        least_ports = max(before, NEARLY_ALL_SHARE * ends)
        return bool(ports >= least_ports and nodes >= NEARLY_ALL_SHARE * len(fabric.devices))

    def _read(self, capture: StoredOutput) -> dict[object, dict[str, float]]:
        by_place: dict[tuple[str, ...], tuple[Measurement, dict[str, float]]] = {}
        for one in capture.report.measurements:
            by_place.setdefault((one.host, one.device, one.port, one.guid), (one, {}))[1][
                one.metric
            ] = one.value
        by_end: dict[object, dict[str, float]] = {}
        for one, values in by_place.values():
            by_end.setdefault(self._end(port_in(one, capture, self.names)), {}).update(values)
        return by_end

    def _end(self, port: PortName) -> object:
        """The same for one port, however a tool names it. Each end of a cable has counters of its own."""
        link = cable_at(self.names, port)
        if link:
            return link.failure_name, device_at(self.names, port)
        return (port.guid, port.port) if port.guid else port
