"""Which ports Prometheus sees up, at what rate, and which of them keep dropping."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from msgspec import Meta

from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.triage.core.observations import Labels
from drills.triage.core.ports import PORT_LABELS, PortName, cable_at, device_at, labelled_port
from topology.core.names import Resolver
from topology.core.observation import ObservedPort, SourceObservation
from topology.core.sources.kind import SourceSettings

GBPS_PER_BYTE = 8 / 1e9
# Up to QDR, Linux gives an InfiniBand port's signalling rate, of which four fifths are data.
FASTEST_8B10B_GBPS = 40


class PortStateSettings(SourceSettings, kw_only=True, forbid_unknown_fields=True):
    drops: Annotated[int, Meta(ge=2, le=255, title="A port flaps when it drops this often")] = 3
    window_minutes: Annotated[int, Meta(ge=1, le=1440, title="Within so many minutes")] = 10
    max_age_s: Annotated[
        int,
        Meta(
            ge=1,
            le=3600,
            title="Oldest sample (s)",
            description="At least twice the scrape interval.",
        ),
    ] = 150


class PortStateExporter(NamedTuple):
    state: str
    # Added to the state, it gives 1 for a port that is up.
    is_up: str
    rate: str = ""
    gbps_per_unit: float = GBPS_PER_BYTE
    drops: str = ""
    # The label that holds the port's name in the topology. InfiniBand's exporters name an adapter or a GUID.
    interface: str = ""


HOST_INFINIBAND = PortStateExporter(
    "node_infiniband_state_id",
    "== bool 4",
    "node_infiniband_rate_bytes_per_second",
    drops="node_infiniband_link_downed_total",
)
EXPORTERS = (
    HOST_INFINIBAND,
    PortStateExporter(
        "node_network_up",
        "== bool 1",
        "node_network_speed_bytes",
        drops="node_network_carrier_down_changes_total",
        interface="device",
    ),
    # It lists only the ports that have a link.
    PortStateExporter(
        "infiniband_switch_port_rate_bytes_per_second",
        "> bool 0",
        "infiniband_switch_port_rate_bytes_per_second",
        drops="infiniband_switch_port_link_downed_total",
    ),
    PortStateExporter("sonic_interface_operational_status", "== bool 1", interface="device"),
    PortStateExporter("ifOperStatus", "== bool 1", "ifHighSpeed", 1e-3, interface="ifName"),
)


class PortReader:
    def __init__(
        self, client: Prometheus, labels: Labels, settings: PortStateSettings, now: float
    ) -> None:
        self.client, self.labels, self.settings, self.now = client, labels, settings, now

    def observe(self, names: Resolver) -> SourceObservation:
        ports: list[ObservedPort] = []
        oldest = self.now
        for exporter in EXPORTERS:
            found = list(self._ports(exporter, names))
            if found:
                ports += found
                scraped = f"timestamp({self._selector(exporter.state)}) > time() - {self.settings.max_age_s}"
                oldest = min([oldest, *self.client.values_at(f"min({scraped})", self.now).values()])
        if not ports:
            raise TelemetryError(
                f"Prometheus has no state of a port from the last {self.settings.max_age_s} s. "
                "Check that node_exporter or a switch's exporter is scraped, and the fabric's shared labels."
            )
        return SourceObservation(ports=tuple(ports), true_at=datetime.fromtimestamp(oldest, UTC))

    def _ports(self, exporter: PortStateExporter, names: Resolver) -> Iterator[ObservedPort]:
        states = self._by_port(exporter, "min", f"{self._fresh(exporter.state)} {exporter.is_up}")
        if not states:
            return
        rates = (
            self._by_port(exporter, "min", f"{self._fresh(exporter.rate)} > 0")
            if exporter.rate
            else {}
        )
        drops = self._drops(exporter) if exporter.drops else {}
        for port, is_up in states.items():
            device, link = device_at(names, port), cable_at(names, port)
            if device is None:
                yield ObservedPort(port.host or port.guid, port.port, bool(is_up))
            elif link is not None:
                gbps = rates[port] * exporter.gbps_per_unit if port in rates else None
                if (
                    exporter is HOST_INFINIBAND
                    and gbps
                    and gbps <= FASTEST_8B10B_GBPS
                    and gbps < (link.gbps or 0)
                ):
                    gbps *= 0.8
                window = self.settings.window_minutes
                flaps = f"dropped {drops[port]:.0f} times in {window} min" if port in drops else ""
                yield ObservedPort(
                    device,
                    link.a_port if link.a == device else link.b_port,
                    bool(is_up),
                    gbps,
                    flaps,
                )

    def _drops(self, exporter: PortStateExporter) -> dict[PortName, float]:
        rise = f"increase({self._selector(exporter.drops)}[{self.settings.window_minutes}m])"
        return self._by_port(exporter, "max", f"{rise} >= {self.settings.drops}")

    def _by_port(
        self, exporter: PortStateExporter, worst: str, query: str
    ) -> dict[PortName, float]:
        host = self.labels.host
        kept = ", ".join(
            dict.fromkeys([host, *([exporter.interface] if exporter.interface else PORT_LABELS)])
        )
        found = {}
        for labels, samples in self.client.labelled_range(
            f"{worst} by ({kept}) ({query})", self.now, self.now, 1
        ):
            if exporter.interface:
                port = PortName(
                    labels.get(host, ""), port=labels.get(exporter.interface, ""), is_exact=True
                )
            else:
                port = labelled_port(labels, host)
            found[port] = samples[-1].value
        return found

    def _fresh(self, metric: str) -> str:
        """A series can outlive its exporter by five minutes."""
        series = self._selector(metric)
        return f"({series} and timestamp({series}) > time() - {self.settings.max_age_s})"

    def _selector(self, metric: str) -> str:
        return f"{metric}{{{self.labels.matchers}}}"
