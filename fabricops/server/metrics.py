"""Metrics of the product itself. Most are read from the database, so one scrape covers every process."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version

from django.db.models import Count, QuerySet
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fabricops.audit.models import Unsealed
from fabricops.common import clock
from fabricops.common.hooks import Hook
from fabricops.server.health import obstacles_to_undo
from fabricops.server.models import Pulse

REGISTRY = CollectorRegistry()
REQUEST_SECONDS = Histogram(
    "fabricops_request_duration_seconds",
    "Requests that this web process answered.",
    ["route", "status"],
    buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=REGISTRY,
)

METRICS: Hook[[], Iterable[Metric]] = Hook()


def gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"fabricops_{name}", meaning, value)


def gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"fabricops_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def by_state(name: str, meaning: str, rows: QuerySet, states: Iterable[str]) -> Metric:
    """A state that nothing is in is 0, and not absent."""
    counts = dict(rows.order_by().values_list("state").annotate(Count("pk")))
    return gauges(name, meaning, "state", {state: counts.get(state, 0) for state in states})


def measure_server() -> Iterator[Metric]:
    pulses = list(Pulse.objects.order_by("at"))
    alive = [pulse for pulse in pulses if pulse.good_until > clock.now()]
    up = {part: float(any(pulse.part == part for pulse in alive)) for part in Pulse.Part.values}
    ages = {pulse.part: clock.seconds_since(pulse.at) for pulse in pulses}
    reconcilers = [pulse for pulse in alive if pulse.part == Pulse.Part.RECONCILER]
    stalled = {duty: 1 for pulse in reconcilers for duty in pulse.stalled}
    yield gauges("build_info", "The version that serves.", "version", {version("fabricops"): 1})
    yield gauges("part_up", "1 if this part has lately given a sign of life.", "part", up)
    yield gauges("part_silent_seconds", "The time since its last sign of life.", "part", ages)
    yield gauge("reconcilers", "Reconciler processes at work.", len(reconcilers))
    yield gauges(
        "duty_stalled", "A reconciler's duty that has long not finished a turn.", "duty", stalled
    )
    yield gauge(
        "can_undo",
        "1 while a fault would be undone: the condition of the heartbeat.",
        not obstacles_to_undo(),
    )
    yield gauge(
        "audit_events_unsealed",
        "Events that are not yet in the hash chain.",
        Unsealed.objects.count(),
    )


class _StoredState(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from METRICS.gather()


REGISTRY.register(_StoredState())


def exposition() -> bytes:
    return generate_latest(REGISTRY)
