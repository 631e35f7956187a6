"""Throughput from the byte counters of the usual exporters, and the timings that a scrape interval allows."""

from typing import NamedTuple

import msgspec

from drills.telemetry.core import promql
from drills.telemetry.core.prometheus import Prometheus
from drills.telemetry.core.recovery import Thresholds, TracePoint, sampling_step

HISTORY_S = 900
# `irate` reads the last two scrapes inside this many intervals, so a lost scrape leaves no hole.
WINDOW_STEPS = 4
FEWEST_SAMPLES = 3


class ThroughputExporter(NamedTuple):
    label: str
    sent_bytes: str
    matchers: str = ""
    # False where the counter may well be that of a management network, so that a person must choose it.
    is_sought: bool = True

    def selector(self, matchers: str) -> str:
        labels = ",".join(filter(None, (self.matchers, matchers)))
        return f"{self.sent_bytes}{{{labels}}}" if labels else self.sent_bytes


VIRTUAL_INTERFACES = 'device!~"lo|(veth|docker|br|bond|cali|cni|flannel|lxc|tun|virbr).*"'
EXPORTERS = {
    "node-infiniband": ThroughputExporter(
        "node_exporter: InfiniBand and RoCE", "node_infiniband_port_data_transmitted_bytes_total"
    ),
    "node-efa": ThroughputExporter("node_exporter: EFA", "node_amazonefa_tx_bytes"),
    "infiniband-exporter": ThroughputExporter(
        "infiniband_exporter", "infiniband_switch_port_transmit_data_bytes_total"
    ),
    "node-ethernet": ThroughputExporter(
        "node_exporter: Ethernet",
        "node_network_transmit_bytes_total",
        VIRTUAL_INTERFACES,
        is_sought=False,
    ),
    "snmp": ThroughputExporter("snmp_exporter", "ifHCOutOctets", is_sought=False),
}


class Timings(msgspec.Struct, frozen=True):
    """Named as a plan's settings are."""

    step_s: float
    stale_after_s: float
    baseline_s: float
    hold_s: float
    min_samples: int
    observe_s: float
    settle_timeout_s: float


def timings_for(scrape_s: float) -> Timings:
    """The shortest under which a sound drill passes, however the scrapes fall."""
    usual = Thresholds()
    # A slow scrape is itself an average of many seconds, so fewer of them make a hold.
    min_samples = (
        usual.min_samples if usual.min_samples * scrape_s <= usual.hold_s else FEWEST_SAMPLES
    )
    # Half a step clear of a scrape, so that jitter does not decide how many samples the hold has.
    hold_s = max(usual.hold_s, (min_samples - 0.5) * scrape_s)
    return Timings(
        step_s=scrape_s,
        stale_after_s=max(15, 4 * scrape_s),
        baseline_s=max(15, 8 * scrape_s),
        hold_s=hold_s,
        min_samples=min_samples,
        # Three steps until every exporter has two scrapes under the fault, then the hold, and one to spare.
        observe_s=max(20, hold_s + 4.5 * scrape_s),
        settle_timeout_s=max(120, 12 * scrape_s),
    )


def counter_query(selector: str, scrape_s: float) -> str:
    """In Gb/s. `and` drops an exporter at its first failed scrape, where the rate alone would live on."""
    window = promql.duration(max(WINDOW_STEPS * scrape_s, WINDOW_STEPS))
    return f"sum(irate({selector}[{window}]) and {selector}) * 8 / 1e9"


def scrape_interval(client: Prometheus, selector: str, now: float) -> float | None:
    """Of the live series that is scraped least often. None if none has been scraped three times."""
    counts = f"count_over_time({selector}[{promql.duration(HISTORY_S)}]) >= {FEWEST_SAMPLES}"
    rarest = client.labelled_range(f"bottomk(1, {counts} and {selector})", now, now, 1)
    if not rarest:
        return None
    one = promql.narrowed(selector, rarest[0][0])
    times = sorted(
        set(client.query_range(f"max(timestamp({one}))", now - HISTORY_S, now, 1).values())
    )
    step_s = sampling_step([TracePoint(at, 0) for at in times])
    return step_s and max(1, round(step_s))
