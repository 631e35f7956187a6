"""What a run reads beside throughput, when that says stop, and whether it is back."""

from collections.abc import Callable, Sequence
from statistics import median, pstdev
from typing import NamedTuple

from drills.runbooks.core.steps import Aspect, Guards
from drills.telemetry.core.recovery import Thresholds, TracePoint
from fabricops.common.units import format_number, format_share

# What a run reads beside throughput, and whether it is back where it was.


class SignalRole(NamedTuple):
    label: str
    help_text: str
    aspect: Aspect | None = None
    # 1 where more is worse, -1 where less is, 0 where any difference is.
    worse: int = 0
    # Read on every tick, and able to abort the run. The others are read when it ends.
    is_guard: bool = False


ROLES = {
    "step-time": SignalRole(
        "Step time", "A guard. One series.", "workload", worse=1, is_guard=True
    ),
    "errors": SignalRole(
        "Errors",
        "A guard. One series: a rate, not a raw counter.",
        "counters",
        worse=1,
        is_guard=True,
    ),
    "routes": SignalRole("Routes", "One series, such as the count of next hops.", "routing"),
    "affinity": SignalRole(
        "Host affinity", "One series, such as the count of ranks on their own rail.", "affinity"
    ),
    "application": SignalRole(
        "Application result", "One series, where more is better.", "workload", worse=-1
    ),
    "link-use": SignalRole("Use of each link", "A series for each link."),
    "xmit-wait": SignalRole("XmitWait", "A series for each port, as a rate."),
}
PER_LINK_ROLES = ("link-use", "xmit-wait")


class SignalLevel(NamedTuple):
    median: float
    band: float


def level_of(
    role: str, samples: Sequence[TracePoint], thresholds: Thresholds
) -> SignalLevel | None:
    """A count, such as of routes, has no band beyond its own noise: one missing path in a hundred is a fault."""
    values = [sample.value for sample in samples]
    if not values:
        return None
    least_band = thresholds.band_share * abs(median(values)) if ROLES[role].worse else 0
    return SignalLevel(median(values), max(least_band, thresholds.band_sigmas * pstdev(values)))


def is_back(role: str, before: SignalLevel, after: float) -> bool:
    worse = ROLES[role].worse
    return ((after - before.median) * worse if worse else abs(after - before.median)) <= before.band


def converged_at(samples: Sequence[TracePoint], before: SignalLevel) -> float | None:
    """When a signal took its last value, if that is another than before."""
    if not samples or abs(samples[-1].value - before.median) <= before.band:
        return None
    since = samples[-1].at
    for sample in reversed(samples):
        if abs(sample.value - samples[-1].value) > before.band:
            break
        since = sample.at
    return since


# When the signals say stop.


def crossed_threshold(samples: Sequence[TracePoint], baseline: float, guards: Guards) -> str | None:
    low = _sustained(samples, lambda value: value < guards.abort_below * baseline, guards)
    return low and (
        f"Throughput was {format_share(low.value / baseline)} of the baseline, and under the abort "
        f"threshold of {format_share(guards.abort_below)} for {guards.abort_after_s:g} s."
    )


def crossed_limit(
    role: str, samples: Sequence[TracePoint], baseline: float, guards: Guards
) -> str | None:
    """For step time and errors, where more is worse."""
    limit = (
        baseline * guards.step_time_limit if role == "step-time" else baseline + guards.errors_limit
    )
    high = _sustained(samples, lambda value: value > limit, guards)
    return high and (
        f"The {role} signal was {format_number(high.value)}, "
        f"over its limit of {format_number(limit)} for {guards.abort_after_s:g} s."
    )


def gone_stale(role: str, samples: Sequence[TracePoint], now: float, guards: Guards) -> str | None:
    if not samples or now - samples[-1].at > guards.stale_after_s:
        return f"No {role} sample has come for over {guards.stale_after_s:g} s."
    return None


def _sustained(
    samples: Sequence[TracePoint], is_bad: Callable[[float], bool], guards: Guards
) -> TracePoint | None:
    bad_since = None
    for sample in samples:
        if not is_bad(sample.value):
            bad_since = None
            continue
        bad_since = sample.at if bad_since is None else bad_since
        if sample.at - bad_since >= guards.abort_after_s:
            return sample
    return None
