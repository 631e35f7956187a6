"""What the dashboards measure, and the query for each that fits the usual exporters."""

from typing import NamedTuple

from drills.telemetry.core import promql
from drills.triage.core.observations import SYMBOL_ERRORS
from drills.triage.core.signals import BUCKET_S, MAXIMUMS, SIGNALS
from fabricops.common.errors import InputError

# It stands among each selector's labels, for the site's matchers and for the devices or the job being looked at.
FILTER = "$filter"
SHARE = "share"
DISCARDS = (
    "node_infiniband_port_discards_transmitted_total",
    "infiniband_switch_port_transmit_discards_total",
)
WAITS = ("node_infiniband_port_transmit_wait_total", "infiniband_switch_port_transmit_wait_total")
MOST_DISCARDS, MOST_WAITS = 2**16 - 1, 2**32 - 1
# Beside triage's names for each signal, those of the exporters for switches.
ON_SWITCHES = {
    "symbol-errors": SYMBOL_ERRORS,
    "receive-errors": ("infiniband_switch_port_receive_errors_total",),
    "recoveries": ("infiniband_switch_port_link_error_recovery_total",),
    "link-downs": ("infiniband_switch_port_link_downed_total",),
}


class Metric(NamedTuple):
    title: str
    unit: str
    query: str
    # What to do where the query gives nothing.
    remedy: str
    # A value of this or more is marked.
    limit: float | None = None
    is_worse_when_low: bool = False


def check_metric_query(query: str) -> None:
    if FILTER not in promql.bare(query):
        raise InputError(
            f"Put {FILTER} last among the labels of each selector, as in my_metric{{{FILTER}}}."
        )
    for matchers in ("", 'a="b"'):
        promql.check_query(query.replace(FILTER, matchers))


def _selector(name: str) -> str:
    return f"{name[:-1]},{FILTER}}}" if name.endswith("}") else f"{name}{{{FILTER}}}"


def _rise(function: str, *counters: str, most: int | None = None) -> str:
    """A counter that is no longer scraped, or is stuck at its maximum, would otherwise seem to have calmed down."""
    window, moving = promql.duration(BUCKET_S), f" != {most}" if most else ""
    return "\nor ".join(
        f"{function}({each}[{window}]) and {each}{moving}" for each in map(_selector, counters)
    )


def _by_interface(query: str) -> str:
    """sonic-exporter calls a switch's port `device`."""
    return f'label_replace({query}, "port", "$1", "device", "(.*)")'


def _counters_of(signal: str) -> list[str]:
    return list(dict.fromkeys([*SIGNALS[signal].counters, *ON_SWITCHES.get(signal, ())]))


def _errors(signal: str) -> Metric:
    """As triage counts them, and with its limit."""
    known = SIGNALS[signal]
    query = _rise("increase", *_counters_of(signal), most=MAXIMUMS.get(signal))
    remedy = f"Run an exporter that has the {known.family} counters, or ignore this on another kind of fabric."
    return Metric(known.title.capitalize(), f"in {BUCKET_S // 60} min", query, remedy, known.limit)


def _stuck() -> str:
    limits = {name: most for signal, most in MAXIMUMS.items() for name in _counters_of(signal)}
    limits |= dict.fromkeys(DISCARDS, MOST_DISCARDS) | dict.fromkeys(WAITS, MOST_WAITS)
    # `or` keeps only one of the series that have the same labels.
    return "\nor ".join(
        f'label_replace({_selector(name)} == bool {most}, "n", "{number}", "", "")'
        for number, (name, most) in enumerate(limits.items())
    )


SENT_BYTES = (
    "node_infiniband_port_data_transmitted_bytes_total",
    "infiniband_switch_port_transmit_data_bytes_total",
    "node_amazonefa_tx_bytes",
)
INFINIBAND_ONLY = "Only InfiniBand has this. Run node_exporter on the hosts, or infiniband_exporter for the switches."

PORT_METRICS = {
    "traffic": Metric(
        "Sent",
        "Gb/s",
        f"({_rise('rate', *SENT_BYTES)}) * 8 / 1e9",
        "Run node_exporter, or for EFA efa-node-exporter, on the hosts.",
    ),
    "ecn": Metric(
        "ECN marks",
        "packets/s",
        _rise(
            "rate",
            "node_infiniband_np_ecn_marked_roce_packets_received_total",
            "rdma_np_ecn_marked_roce_packets_total",
        ),
        "Only RoCE has this. Run node_exporter 1.11 or later, or rdma_exporter, on the hosts.",
    ),
    "pfc": Metric(
        "PFC pauses",
        "frames/s",
        f"sum without (direction, priority) ({_rise('rate', 'rdma_roce_pfc_pause_frames_total')})",
        "Only RoCE has this, and only where PFC is on. Run rdma_exporter on the hosts.",
    ),
    "transmit-wait": Metric(
        "Transmit wait", "ticks/s", _rise("rate", *WAITS, most=MOST_WAITS), INFINIBAND_ONLY
    ),
    "buffer": Metric(
        "Buffer watermark",
        "MB",
        _by_interface(_selector('sonic_queue_watermark_bytes_total{type="periodic"}')) + " / 1e6",
        "Only a switch knows this. Run sonic-exporter, or give the query for your switches' exporter.",
    ),
    "drops": Metric(
        "Drops",
        f"in {BUCKET_S // 60} min",
        "\nor ".join(
            [
                _rise("increase", *DISCARDS, most=MOST_DISCARDS),
                _rise("increase", "node_amazonefa_rx_drops"),
                _by_interface(
                    f"sum without (queue) ({_rise('increase', 'sonic_queue_dropped_packets_total')})"
                ),
            ]
        ),
        "Run node_exporter or efa-node-exporter on the hosts, or an exporter for the switches.",
        limit=1,
    ),
    "symbol-errors": _errors("symbol-errors"),
    "receive-errors": _errors("receive-errors"),
    "recoveries": _errors("recoveries"),
    "link-downs": _errors("link-downs"),
    "sequence-errors": _errors("sequence-errors"),
    "timeouts": _errors("timeouts"),
    "stuck": Metric("Stuck counters", "1 if any is full", _stuck(), INFINIBAND_ONLY, limit=1),
    "light": Metric(
        "Light received",
        "dBm",
        _by_interface(_selector("sonic_interface_optic_receive_power_dbm")),
        "Give the query for the exporter that reads your optics, or run mlxlink -m on the host.",
        is_worse_when_low=True,
    ),
}
RECEIVED_BYTES = (
    "node_infiniband_port_data_received_bytes_total",
    "infiniband_switch_port_receive_data_bytes_total",
    "node_amazonefa_rx_bytes",
)
# On SONiC, Linux counts only the packets of an Ethernet port that reach the switch's processor.
INTERFACES = 'device!~"lo|Ethernet.*|veth.*|cali.*|lxc.*"'
# An exporter that has stopped leaves its series behind for five minutes.
OLDEST_SAMPLE_S = 150


def _load(title: str, counters: tuple[str, ...], of_interfaces: str) -> Metric:
    """The rate over five minutes understates a job that has just begun, and a counter that has just appeared."""

    def rate(name: str) -> str:
        series = _selector(name)
        last, mean = (
            f"{function}({series}[{promql.duration(BUCKET_S)}])" for function in ("irate", "rate")
        )
        return f"({last} > {mean} or {mean}) and timestamp({series}) > time() - {OLDEST_SAMPLE_S}"

    rates = "\nor ".join(
        [*map(rate, counters), _by_interface(rate(f"{of_interfaces}{{{INTERFACES}}}"))]
    )
    return Metric(
        title,
        "Gb/s",
        f"({rates}) * 8 / 1e9",
        "Run an exporter that has the switches' byte counters.",
    )


# For headroom. No panel shows them.
LOAD_METRICS = {
    "link-sent": _load("Load sent, for headroom", SENT_BYTES, "node_network_transmit_bytes_total"),
    "link-received": _load(
        "Load received, for headroom", RECEIVED_BYTES, "node_network_receive_bytes_total"
    ),
}
NO_STANDARD_NAME = (
    "No exporter has a standard name for this. Have the job export it, and give its query."
)
METRICS = {
    **PORT_METRICS,
    **LOAD_METRICS,
    "gpu-activity": Metric(
        "GPU activity",
        SHARE,
        # DCGM reports a value that it does not have as a huge number.
        f"{_selector('DCGM_FI_PROF_SM_ACTIVE')} <= 1 or {_selector('DCGM_FI_PROF_GR_ENGINE_ACTIVE')} <= 1",
        "Run dcgm-exporter on the hosts, with its profiling metrics on.",
        is_worse_when_low=True,
    ),
    "step-time": Metric(
        "Step time",
        "s",
        _selector("rank_step_seconds"),
        f"{NO_STANDARD_NAME} Each series needs a `rank` label.",
    ),
    "bus-bandwidth": Metric(
        "Bus bandwidth", "GB/s", _selector("nccl_busbw_gb_per_s"), NO_STANDARD_NAME
    ),
    "mfu": Metric(
        "MFU",
        SHARE,
        f"{_selector('train_mfu')} <= 1",
        f"{NO_STANDARD_NAME} It is a share from 0 to 1.",
    ),
}
