"""The counters that show distress, what exporters call them, and how much of each is too much."""

from typing import NamedTuple

BUCKET_S = 300
BUCKETS = 3


class DistressSignal(NamedTuple):
    title: str
    family: str
    # In five minutes on one host.
    limit: float
    counters: tuple[str, ...]
    # Gauges of the change since the last scrape.
    changes: tuple[str, ...] = ()


def efa_counters(name: str) -> tuple[str, ...]:
    plain = (
        f"{prefix}_{name}{suffix}"
        for prefix in ("node_amazonefa", "node_efa")
        for suffix in ("", "_total")
    )
    return (
        *plain,
        f"efa_{name}_total",
        f"rdma_{name}_total",
        f'efa_hw_counter{{counter="{name}"}}',
    )


def _efa(title: str, name: str) -> DistressSignal:
    return DistressSignal(title, "EFA", 1, efa_counters(name), (f"efa_{name}",))


def _verbs(title: str, family: str, limit: float, node_exporter: str, sysfs: str) -> DistressSignal:
    return DistressSignal(
        title, family, limit, (f"node_infiniband_{node_exporter}_total", f"rdma_{sysfs}_total")
    )


RETRANSMITTED = "retransmitted"
FLAPS = "flaps"
FLAPS_RULE = "efa:flap_delta:with_job"
STUCK = "stuck"
# Pauses, ECN marks and PortXmitWait are not here: they are how a healthy fabric handles congestion.
SIGNALS = {
    RETRANSMITTED: DistressSignal("share of packets retransmitted", "EFA", 0.001, ()),
    "timeouts": _efa("retransmit timeouts", "retrans_timeout_events"),
    "unresponsive": _efa("unresponsive remote events", "unresponsive_remote_events"),
    "impaired": _efa("impaired connection events", "impaired_remote_conn_events"),
    FLAPS: DistressSignal("flaps", "EFA", 1, ()),
    "symbol-errors": _verbs("symbol errors", "InfiniBand", 10, "symbol_error", "symbol_error"),
    "receive-errors": _verbs(
        "receive errors", "InfiniBand", 10, "port_errors_received", "port_rcv_errors"
    ),
    "recoveries": _verbs(
        "link recoveries", "InfiniBand", 1, "link_error_recovery", "link_error_recovery"
    ),
    "link-downs": _verbs("link downs", "InfiniBand", 1, "link_downed", "link_downed"),
    STUCK: DistressSignal("error counters stuck at their maximum", "InfiniBand", 1, ()),
    "sequence-errors": _verbs(
        "sequence errors", "RoCE", 100, "packet_sequence_errors", "packet_seq_err"
    ),
    "ack-timeouts": _verbs(
        "acknowledgement timeouts", "RoCE", 10, "local_ack_timeout_errors", "local_ack_timeout_err"
    ),
    "retransmits": _verbs(
        "adaptive retransmits", "RoCE", 100, "roce_adp_retransmits", "roce_adp_retrans"
    ),
}
MAXIMUMS = {"symbol-errors": 65535, "receive-errors": 65535, "recoveries": 255, "link-downs": 255}
# A host that reports only these may be the victim of another.
ABOUT_PEERS = {"unresponsive", "impaired", "ack-timeouts"}


def shown(signal: str, value: float | None) -> str:
    if value is None:
        return "no data"
    return f"{value:.2%}" if signal == RETRANSMITTED else f"{value:,.0f}"
