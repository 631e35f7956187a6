"""Panels from ports' counters: the worst port of each leaf, the top talkers, and a table of chosen ports."""

from collections.abc import Collection

import msgspec

from drills.overview.core.layout import Spot
from drills.overview.core.metrics import METRICS, PORT_METRICS
from drills.overview.core.panels import (
    ROWS_SHOWN,
    Meter,
    Panel,
    PanelRow,
    is_over_limit,
    show_count,
    strangers_note,
)
from drills.overview.core.questions import MetricAnswer, MetricQuestion
from drills.triage.core.ports import GUID_LABELS, PORT_LABELS, device_at, labelled_port
from fabricops.common.hostlists import fold_hosts
from topology.core.fabric import Device

# Prometheus picks the worst, so what is read does not grow with the fabric.
MOST_READ = 500
# Two directors' worth.
MOST_PORTS = 2000


class PortCounters(msgspec.Struct, frozen=True):
    device: str
    port: str
    # Its cable's failure name, and the far end. Null where the topology names no port as the exporter does.
    link: str | None
    peer: str | None
    peer_port: str | None
    # By metric. One that is absent is unknown, and not zero.
    values: dict[str, float]
    over_limit: list[str]


class CounterTable(msgspec.Struct, frozen=True):
    # How each metric was read.
    metrics: list[Panel]
    ports: list[PortCounters]


def worst_by_leaf(meter: Meter, metric: str, pod: str) -> Panel:
    """Each leaf's worst port, at either end of its cables. A sum would hide one bad port among sixty good ones."""
    layout, host_label = meter.layout, meter.labels.host
    devices = layout.devices_in(pod)
    among = layout.ports_among(devices, host_label) if pod else ()
    question = MetricQuestion(metric, "max", (host_label, *PORT_LABELS), among, MOST_READ)
    answer = meter.ask(question)
    placed = _placed(meter, answer)
    notes = strangers_note(_strangers(meter, answer))
    above = layout.switches_above(pod)
    if above:
        far = meter.ask(question._replace(among=layout.ports_among(above, host_label)))
        placed += [
            pair
            for pair in _placed(meter, far)
            if layout.pod_of.get(layout.leaf_of(pair[0])) == pod
        ]
        notes += (
            [f"The far ends of its uplinks are unknown. {far.problem}"]
            if far.problem and placed
            else []
        )
    worst: dict[str, PanelRow] = {}
    for spot, value in sorted(placed, key=lambda pair: (-pair[1], pair[0].device, pair[0].port)):
        leaf = layout.leaf_of(spot)
        if leaf not in worst:
            link = spot.link.failure_name if spot.link else None
            worst[leaf] = PanelRow(
                leaf, value, is_over_limit(metric, value), spot.device, spot.port, link
            )
    if placed:
        on_hosts = sum(
            len(layout.fabric.ports_of(each.name)) for each in devices if not each.is_switch
        )
        on_switches = sum(
            len(layout.fabric.ports_of(each.name)) for each in devices if each.is_switch
        )
        expected = f"{on_hosts:,} on hosts and {on_switches:,} on switches"
        notes.append(
            f"Ports that report: {show_count(meter.count(question, answer))}, of {expected}."
        )
        uncabled = sum(spot.link is None for spot, _ in placed)
        if uncabled:
            notes.append(
                f"The topology names {uncabled:,} of the ports read otherwise, so their leaf is not known."
            )
        elif len(answer.series) < MOST_READ:
            notes += _silent(
                [each.name for each in devices if each.role == "leaf" and each.name not in worst]
            )
    rows = [row for row in worst.values() if row.value][:ROWS_SHOWN]
    highest = max((value for _, value in placed), default=None)
    return meter.panel(metric, answer, is_known=bool(placed), value=highest, rows=rows, notes=notes)


def top_talkers(meter: Meter, pod: str) -> Panel:
    layout, host_label = meter.layout, meter.labels.host
    hosts = {device.name for device in layout.devices_in(pod) if not device.is_switch}
    among = layout.hosts_among(hosts, [host_label]) if pod else ((GUID_LABELS[0], ""),)
    question = MetricQuestion("traffic", "sum", (host_label, *GUID_LABELS), among, MOST_READ)
    answer = meter.ask(question)
    sent = [(layout.spot_of(labels, host_label), value) for labels, value in answer.values]
    rows = [
        PanelRow(spot.device, value, device=spot.device)
        for spot, value in sent
        if spot and spot.device in hosts
    ]
    rows.sort(key=lambda row: (-row.value, row.label))
    notes = strangers_note(_strangers(meter, answer))
    if rows:
        count = len(rows) if len(sent) < MOST_READ else meter.count(question, answer)
        notes.append(f"Hosts that report: {show_count(count)} of {len(hosts):,}.")
    return meter.panel(
        "traffic",
        answer,
        is_known=bool(rows),
        title="Top talkers",
        rows=rows[:ROWS_SHOWN],
        notes=notes,
    )


def counter_table(
    meter: Meter,
    devices: Collection[Device],
    left_out: Collection[str],
    only_link: str | None = None,
) -> CounterTable:
    """Every port of these devices, or both ends of one cable. Ports with something over its limit come first."""
    layout, host_label = meter.layout, meter.labels.host
    spots = [
        Spot(device.name, port, layout.fabric.links[index])
        for device in devices
        for port, index in layout.fabric.ports_of(device.name).items()
    ]
    values: dict[Spot, dict[str, float]] = {
        spot: {} for spot in spots if spot.link and only_link in (None, spot.link.failure_name)
    }
    among, names, metrics = (
        layout.ports_among(devices, host_label),
        {device.name for device in devices},
        [],
    )
    for metric, known in PORT_METRICS.items():
        if metric in left_out or (
            metric == "buffer" and not any(device.is_switch for device in devices)
        ):
            continue
        lowest = known.is_worse_when_low
        by = (host_label, *PORT_LABELS)
        answer = meter.ask(
            MetricQuestion(metric, "min" if lowest else "max", by, among, MOST_PORTS, lowest)
        )
        # The worst comes last and stays, where two exporters report one port.
        for spot, value in sorted(_placed(meter, answer), key=lambda pair: pair[1], reverse=lowest):
            if spot in values or (spot.device in names and not only_link):
                values.setdefault(spot, {})[metric] = value
        metrics.append(
            meter.panel(metric, answer, is_known=any(metric in found for found in values.values()))
        )
    ports = [_counters(spot, found) for spot, found in values.items()]
    return CounterTable(
        metrics, ports if only_link else sorted(ports, key=lambda port: not port.over_limit)
    )


def _placed(meter: Meter, answer: MetricAnswer) -> list[tuple[Spot, float]]:
    spots = (
        (meter.layout.spot_of(labels, meter.labels.host), value) for labels, value in answer.values
    )
    return [(spot, value) for spot, value in spots if spot]


def _strangers(meter: Meter, answer: MetricAnswer) -> list[str]:
    ports = (labelled_port(labels, meter.labels.host) for labels, _ in answer.values)
    return [port.guid or port.host for port in ports if device_at(meter.layout.names, port) is None]


def _counters(spot: Spot, values: dict[str, float]) -> PortCounters:
    over = [
        metric for metric in METRICS if metric in values and is_over_limit(metric, values[metric])
    ]
    link = spot.link
    if link is None:
        return PortCounters(spot.device, spot.port, None, None, None, values, over)
    peer = (link.b, link.b_port) if (link.a, link.a_port) == spot[:2] else (link.a, link.a_port)
    return PortCounters(spot.device, spot.port, link.failure_name, *peer, values, over)


def _silent(names: list[str]) -> list[str]:
    return [f"No data from {fold_hosts(names)[:200]}."] if names else []
