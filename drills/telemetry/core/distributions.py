"""How a quantity is spread over a fabric, its hosts, its rails and its paths."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median, median_high, median_low
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct, structs

from drills.telemetry.core.tools import Measurement

Scope = Literal["fabric", "host", "rail", "path"]
FINER: dict[Scope, tuple[Scope, ...]] = {
    "fabric": ("host", "rail"),
    "host": ("path",),
    "rail": ("path",),
    "path": (),
}
LEAST_ALLOWED_SHARE = 0.05
# However noisy the rest, a result this much worse is never passed.
MOST_ALLOWED_SHARE = 0.25
ALLOWED_SIGMAS = 3
# For normal noise, a standard deviation is this many median absolute deviations.
SIGMA_PER_MAD = 1.4826
# With fewer values than this, their spread says nothing of the noise.
LEAST_FOR_SPREAD = 5
TIME_UNITS = ("s", "ms", "us", "µs", "ns")
UNWANTED = re.compile(
    r"err|drop|discard|latency|time|seconds|duration|wait|pause|retrans", re.IGNORECASE
)


class Quantity(Struct, frozen=True):
    metric: str
    unit: str = ""
    operation: str = ""
    size_bytes: int | None = None
    lower_is_better: bool = False

    def __str__(self) -> str:
        size = "" if self.size_bytes is None else f" at {self.size_bytes:,} bytes"
        return f"{self.operation} {self.metric.replace('_', ' ')}{size}".strip()

    def shortfall(self, value: float, expected: float) -> float:
        """How much worse than expected, as a share of it. Negative where it is better."""
        excess = (value - expected) / abs(expected) if expected else float(np.sign(value))
        return excess if self.lower_is_better else -excess


class MeasuredValue(NamedTuple):
    quantity: Quantity
    value: float
    host: str = ""
    rail: str = ""
    peer: str = ""


class Distribution(Struct, frozen=True):
    quantity: Quantity
    scope: Scope
    name: str
    count: int
    p5: float
    p50: float
    p95: float
    p99: float
    # How far from p50 a later result may lie, as a share of it.
    allowed_share: float
    # The median of the hosts, rails or paths of its kind. None where it is the only one.
    peers_p50: float | None = None
    is_weak: bool = False
    # It pools hosts, rails or paths that have distributions of their own.
    is_pooled: bool = False

    @property
    def tail(self) -> float:
        """The value that the worst twentieth lies beyond."""
        return self.p95 if self.quantity.lower_is_better else self.p5

    @property
    def label(self) -> str:
        return "the fabric" if self.scope == "fabric" else f"{self.scope} {self.name}"


def observations_of(
    measurements: Iterable[Measurement], host: str = "", peer: str = ""
) -> list[MeasuredValue]:
    """One output's rates and times. Of a sweep over message sizes, only the size that shows the limit."""
    found = [
        MeasuredValue(quantity, each.value, each.host or host, each.device, each.peer or peer)
        for each in measurements
        if (quantity := _quantity_of(each))
    ]
    sized = [each.quantity for each in found if each.quantity.size_bytes is not None]
    # Bandwidth peaks at the largest message, and latency shows at the smallest.
    rates = [quantity for quantity in sized if not quantity.lower_is_better]
    ordered = sorted(
        set(rates or sized), key=lambda quantity: quantity.size_bytes or 0, reverse=not rates
    )
    telling = set(
        {structs.replace(quantity, size_bytes=None): quantity for quantity in ordered}.values()
    )
    return [each for each in found if each.quantity.size_bytes is None or each.quantity in telling]


def distributions_of(observations: Iterable[MeasuredValue]) -> list[Distribution]:
    groups: dict[tuple[Quantity, Scope], dict[str, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    pooled: set[tuple[Quantity, Scope, str]] = set()
    for each in observations:
        places = dict(_places(each))
        for scope, name in places.items():
            groups[each.quantity, scope][name].append(each.value)
            if any(finer in places for finer in FINER[scope]):
                pooled.add((each.quantity, scope, name))
    return [
        structs.replace(judged, is_pooled=(quantity, scope, judged.name) in pooled)
        for (quantity, scope), members in groups.items()
        for judged in _among_peers(
            [_summarise(quantity, scope, name, members[name]) for name in sorted(members)]
        )
    ]


def under_current_names(
    observations: Iterable[MeasuredValue], name_of: Callable[[str], str]
) -> list[MeasuredValue]:
    return [
        each._replace(host=name_of(each.host), peer=name_of(each.peer)) for each in observations
    ]


def renamed(stored: Distribution, name_of: Callable[[str], str]) -> Distribution:
    """A stored distribution, under the names that its hosts have today."""
    if stored.scope == "host":
        return structs.replace(stored, name=name_of(stored.name))
    if stored.scope != "path":
        return stored
    start, _, peer = stored.name.partition(" → ")
    host, _, rail = start.partition(" ")
    return structs.replace(stored, name=_path(name_of(host), rail, name_of(peer)))


def _path(host: str, rail: str, peer: str) -> str:
    start = f"{host} {rail}".strip()
    return f"{start} → {peer}" if peer else start


def _quantity_of(measurement: Measurement) -> Quantity | None:
    """One reading of a counter or a state is no performance, and has no baseline."""
    is_time = measurement.unit in TIME_UNITS
    if not (
        is_time
        or "/s" in measurement.unit
        or measurement.metric == "mfu"
        or measurement.time is not None
    ):
        return None
    is_unwanted = is_time or bool(UNWANTED.search(measurement.metric))
    return Quantity(
        measurement.metric,
        measurement.unit,
        measurement.operation,
        measurement.size_bytes,
        is_unwanted,
    )


def _places(each: MeasuredValue) -> Iterator[tuple[Scope, str]]:
    yield "fabric", ""
    if each.host:
        yield "host", each.host
    if each.rail:
        yield "rail", each.rail
    if each.host and (each.rail or each.peer):
        yield "path", _path(each.host, each.rail, each.peer)


def _summarise(quantity: Quantity, scope: Scope, name: str, values: list[float]) -> Distribution:
    p5, p50, p95, p99 = np.percentile(values, [5, 50, 95, 99]).tolist()
    return Distribution(
        quantity, scope, name, len(values), p5, p50, p95, p99, _allowed_share(values)
    )


def _allowed_share(values: Sequence[float]) -> float:
    """From the median absolute deviation, so that a weak member cannot widen the band that should catch it."""
    centre = median(values)
    if len(values) < LEAST_FOR_SPREAD or not centre:
        return LEAST_ALLOWED_SHARE
    sigma = SIGMA_PER_MAD * median(abs(value - centre) for value in values)
    return min(max(LEAST_ALLOWED_SHARE, ALLOWED_SIGMAS * sigma / abs(centre)), MOST_ALLOWED_SHARE)


def _among_peers(members: list[Distribution]) -> list[Distribution]:
    if len(members) < 2:
        return members
    quantity, middles = members[0].quantity, [member.p50 for member in members]
    # The better of two middle values, so that half of them being weak does not make that the norm.
    peers = (median_low if quantity.lower_is_better else median_high)(middles)
    own_noise = median_low(member.allowed_share for member in members)
    allowed = max(own_noise, _allowed_share(middles))
    return [
        structs.replace(
            member, peers_p50=peers, is_weak=quantity.shortfall(member.p50, peers) > allowed
        )
        for member in members
    ]
