"""What Prometheus knows of a fabric's hosts. Whatever it does not return is unknown, never zero."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.triage.core import signals
from drills.triage.core.ports import GUID_LABELS, PORT_LABELS, PortName, device_at, labelled_port
from drills.triage.core.signals import BUCKET_S, BUCKETS, SIGNALS
from topology.core.names import Resolver

DAY_S = 86_400
DAYS = 3
# Under this many packets in five minutes, a share means nothing.
FEWEST_PACKETS = 1000
SYMBOL_ERRORS = (
    *SIGNALS["symbol-errors"].counters,
    "infiniband_switch_port_symbol_error_total",
    "infiniband_symbolerrorcounter_total",
)


class Labels(NamedTuple):
    """How one site's series are labelled."""

    host: str = "instance"
    matchers: str = ""
    job_query: str = ""
    job: str = "job_name"
    node_label: str = ""


@dataclass
class Observations:
    # By host and signal, a value for each five minutes, oldest first.
    counters: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)
    # By host, whether each of its exporters is up.
    exporters: dict[str, dict[str, bool]] = field(default_factory=dict)
    # The hosts whose fabric counters are being scraped now.
    reporting: set[str] = field(default_factory=set)
    # Each job's throughput, as a share of its normal one.
    job_levels: dict[str, float] = field(default_factory=dict)
    # By Kubernetes node, whether it has the label that exporters are scheduled on.
    labelled: dict[str, bool] = field(default_factory=dict)
    # New symbol errors on each of the last days, oldest first.
    daily_symbol_errors: dict[PortName, list[float]] = field(default_factory=dict)
    link_gbps: dict[PortName, float] = field(default_factory=dict)
    # The hosts and switches that report their ports' symbol errors or rates now.
    cables_read_at: set[str] = field(default_factory=set)
    # The InfiniBand ports of hosts, up or down.
    adapters: list[PortName] = field(default_factory=list)
    # Names in Prometheus that match no device of the fabric, or more than one.
    strangers: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


class Observer:
    def __init__(self, client: Prometheus, labels: Labels, names: Resolver, now: float) -> None:
        self.client, self.labels, self.names, self.now = client, labels, names, now
        self.seen = Observations()

    def observe(self) -> Observations:
        """Raises TelemetryError unless the exporters and the counters can be read."""
        self._read_exporters()
        self._read_counters()
        self._read_cables()
        for name, read in (
            ("job health", self._read_jobs),
            ("node labels", self._read_node_labels),
        ):
            try:
                read()
            except TelemetryError as error:
                self.seen.problems.append(f"The query for {name} failed. {error}")
        self.seen.problems += [
            f"Prometheus warns: {warning[:300]}" for warning in set(self.client.warnings)
        ]
        return self.seen

    def port_rises(
        self, counters: Iterable[str], window_s: int, at: float
    ) -> dict[PortName, float]:
        """Of the fabric's ports, those whose counter rose."""
        return dict(
            self._of_ports(
                self._any(counters, lambda series: f"increase({series}[{window_s}s]) > 0"), at
            )
        )

    def has_rise_of(self, counters: Iterable[str], window_s: int) -> bool:
        """Whether any device of the fabric has enough samples to show one, be it zero."""
        by = f"by ({', '.join([self.labels.host, *GUID_LABELS])})"
        query = self._any(counters, lambda series: f"group {by} (increase({series}[{window_s}s]))")
        return any(self._of_ports(query, self.now))

    def _read_exporters(self) -> None:
        by = f"by ({self.labels.host}, job)"
        for host, labels, up in self._of_hosts(f"min {by} ({self._selector('up')})"):
            self.seen.exporters.setdefault(host, {})[labels.get("job", "")] = up == 1
        metrics = [
            name for signal in SIGNALS.values() for name in (*signal.counters, *signal.changes)
        ]
        metrics += [*signals.efa_counters("retrans_pkts"), "efa_retrans_pkts", signals.FLAPS_RULE]
        for host, labels, _ in self._of_hosts(
            self._any(metrics, lambda series: f"group {by} ({series} >= 0)")
        ):
            # A series can outlive its exporter by five minutes.
            if self.seen.exporters.get(host, {}).get(labels.get("job", ""), True):
                self.seen.reporting.add(host)

    def _read_counters(self) -> None:
        query = " or ".join(
            f'label_replace({self._rise(name)}, "signal", "{name}", "", "")' for name in SIGNALS
        )
        for bucket in range(BUCKETS):
            at = self.now - (BUCKETS - 1 - bucket) * BUCKET_S
            for host, labels, value in self._of_hosts(query, at):
                values = self.seen.counters.setdefault(host, {}).setdefault(
                    labels["signal"], [None] * BUCKETS
                )
                values[bucket] = max(value, values[bucket] or 0)

    def _rise(self, name: str) -> str:
        by, window = f"by ({self.labels.host})", f"[{BUCKET_S}s]"

        def added(counters: Iterable[str], changes: Iterable[str]) -> str:
            terms = [f"increase({self._selector(counter)}{window})" for counter in counters]
            return " or ".join(
                [*terms, *(f"sum_over_time({self._selector(gauge)}{window})" for gauge in changes)]
            )

        if name == signals.RETRANSMITTED:
            again, sent = (
                added(signals.efa_counters(part), [f"efa_{part}"])
                for part in ("retrans_pkts", "tx_pkts")
            )
            return f"max {by} (({again}) / ignoring (counter) (({sent}) > {FEWEST_PACKETS}))"
        if name == signals.FLAPS:
            return f"max {by} (max_over_time({self._selector(signals.FLAPS_RULE)}{window}))"
        if name == signals.STUCK:
            limits = (
                (counter, most)
                for key, most in signals.MAXIMUMS.items()
                for counter in SIGNALS[key].counters
            )
            return f"count {by} ({' or '.join(f'{self._selector(counter)} == {most}' for counter, most in limits)})"
        return f"sum {by} ({added(SIGNALS[name].counters, SIGNALS[name].changes)})"

    def _read_cables(self) -> None:
        for day in range(DAYS):
            for port, errors in self.port_rises(
                SYMBOL_ERRORS, DAY_S, self.now - (DAYS - 1 - day) * DAY_S
            ).items():
                self.seen.daily_symbol_errors.setdefault(port, [0] * DAYS)[day] = errors
        rate, state = (
            self._selector(f"node_infiniband_{name}")
            for name in ("rate_bytes_per_second", "state_id")
        )
        self.seen.adapters = [port for port, _ in self._of_ports(state, self.now)]
        # A port that is down reports a nominal rate.
        for port, bytes_per_s in self._of_ports(f"{rate} unless {state} != 4", self.now):
            self.seen.link_gbps[port] = bytes_per_s * 8 / 1e9
        by = f"by ({', '.join([self.labels.host, *GUID_LABELS])})"
        counted = self._any(SYMBOL_ERRORS, lambda series: f"group {by} ({series})")
        ports = [*self.seen.link_gbps, *(port for port, _ in self._of_ports(counted, self.now))]
        self.seen.cables_read_at = {port.host for port in ports}

    def _read_jobs(self) -> None:
        if self.labels.job_query:
            # The line break ends any comment in the query.
            query = f"min by ({self.labels.job}) ({self.labels.job_query}\n)"
            rows = self._rows(query, self.now)
            self.seen.job_levels = {
                labels.get(self.labels.job, ""): level for labels, level in rows
            }

    def _read_node_labels(self) -> None:
        if self.labels.node_label:
            name = "label_" + re.sub(r"[^a-z0-9]", "_", self.labels.node_label.lower())
            query = f"group by (node, {name}) ({self._selector('kube_node_labels')})"
            for labels, _ in self._rows(query, self.now):
                host = self._device(labels.get("node", ""))
                if host:
                    self.seen.labelled[host] = labels.get(name, "false") != "false"

    def _selector(self, name: str) -> str:
        metric, _, own = name.removesuffix("}").partition("{")
        return f"{metric}{{{','.join(filter(None, (own, self.labels.matchers)))}}}"

    def _any(self, names: Iterable[str], wrap: Callable[[str], str]) -> str:
        return " or ".join(wrap(self._selector(name)) for name in names)

    def _of_hosts(
        self, query: str, at: float | None = None
    ) -> Iterator[tuple[str, dict[str, str], float]]:
        for labels, value in self._rows(query, at or self.now):
            host = self._device(labels.get(self.labels.host, ""))
            if host:
                yield host, labels, value

    def _of_ports(self, query: str, at: float) -> Iterator[tuple[PortName, float]]:
        for labels, value in self._rows(
            f"max by ({', '.join([self.labels.host, *PORT_LABELS])}) ({query})", at
        ):
            port = labelled_port(labels, self.labels.host)
            device = device_at(self.names, port)
            if device:
                yield port._replace(host=device), value
            elif port.guid or port.host:
                self.seen.strangers.add(port.guid or port.host)

    def _device(self, name: str) -> str | None:
        device = self.names.reported(name)
        if name and device is None:
            self.seen.strangers.add(name)
        return device

    def _rows(self, query: str, at: float) -> list[tuple[dict[str, str], float]]:
        found = self.client.labelled_range(query, at, at, 1)
        return [(labels, samples[-1].value) for labels, samples in found]
