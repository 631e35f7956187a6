"""Whether links gather errors after a repair, by Prometheus or by sweeps of the counters."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from drills.changes.core.readings import ReadingResult
from drills.telemetry.core.tools import ToolReport
from drills.telemetry.core.tools.port_counters import CABLE_COUNTERS, MANY_ERRORS, is_stuck
from drills.triage.core.later_readings import NEARLY_ALL_SHARE
from drills.triage.core.observations import SYMBOL_ERRORS, Observer
from drills.triage.core.ports import PortName, cable_at
from drills.triage.core.signals import SIGNALS
from topology.core.names import Resolver
from topology.core.wording import some

# Only the link's own. Transports send again while routes settle, on sound cables too.
COUNTERS = {
    "symbol-errors": SYMBOL_ERRORS,
    "receive-errors": (
        *SIGNALS["receive-errors"].counters,
        "node_network_receive_errs_total",
        "ifInErrors",
    ),
    "recoveries": SIGNALS["recoveries"].counters,
    "link-downs": SIGNALS["link-downs"].counters,
}
# Away from the fault, errors that were rising before it count only at this many times their old pace.
TIMES_AS_FAST = 2


# Whether links gather errors after a repair, by the fabric's own Prometheus.


class Rise(NamedTuple):
    port: PortName
    signal: str
    errors: float
    is_new: bool

    def __str__(self) -> str:
        return f"{self.port}: {self.errors:,.0f} {SIGNALS[self.signal].title}"


def rises_after(
    observer: Observer, fault_at: float, window_s: int, near: Collection[str]
) -> Iterator[Rise]:
    """In the window that ends now. `near` are the devices at either end of what was out."""
    for signal, counters in COUNTERS.items():
        after = observer.port_rises(counters, window_s, observer.now)
        after = {port: count for port, count in after.items() if count >= SIGNALS[signal].limit}
        before = observer.port_rises(counters, window_s, fault_at) if after else {}
        for port, count in after.items():
            yield Rise(
                port,
                signal,
                count,
                port.host in near or count > TIMES_AS_FAST * before.get(port, 0),
            )


def is_counted(observer: Observer, window_s: int) -> bool:
    """A rise shows only where the window has two scrapes."""
    return observer.has_rise_of(
        [name for counters in COUNTERS.values() for name in counters], window_s
    )


# Whether some links gathered errors between two sweeps of the subnet's counters.


def judge_rises(
    first: ToolReport, last: ToolReport, names: Resolver, links: Collection[str]
) -> ReadingResult:
    """A sweep lists only ports with errors, so it vouches for the others only if it reached the whole fabric."""
    before, risen, doubts = _counts(first), Counter[str](), set()
    for (port, metric), count in _counts(last).items():
        earlier = before.get((port, metric), 0)
        # A lower count follows a reset, and all of it is new.
        rise = count - earlier if count >= earlier else count
        link = cable_at(names, port)
        if link is None and rise:
            doubts.add(f"errors rose on {port}, which has no cable in the design")
        elif link and link.failure_name in links:
            risen[link.label] += int(rise)
            if is_stuck(metric, count):
                doubts.add(f"a counter of {port} is stuck at its maximum")
    rises = [f"{label}: {count:,} new" for label, count in risen.items() if count]
    if rises:
        return ReadingResult(
            False if max(risen.values()) >= MANY_ERRORS else None, f"{some(rises)}."
        )
    least_ports = NEARLY_ALL_SHARE * 2 * len(names.fabric.links)
    if any((report.summary.get("ports_checked") or 0) < least_ports for report in (first, last)):
        doubts.add("a sweep reached only part of the fabric")
    if doubts:
        return ReadingResult(None, f"No rise was seen, but {some(doubts)}.")
    return ReadingResult(True, "No error counter of these links rose.")


def errors_on(report: ToolReport, names: Resolver, links: Collection[str]) -> int:
    cables = ((cable_at(names, port), count) for (port, _), count in _counts(report).items())
    return int(sum(count for link, count in cables if link and link.failure_name in links))


def _counts(report: ToolReport) -> dict[tuple[PortName, str], float]:
    return {
        (PortName(each.host, each.device, each.port, each.guid), each.metric): each.value
        for each in report.measurements
        if each.metric in CABLE_COUNTERS
    }
