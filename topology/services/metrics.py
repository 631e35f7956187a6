"""What each fabric has left, and how current its sources are, for Prometheus."""

import math
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from fabricops.common import clock
from fabricops.server.metrics import gauges
from topology.models import CapacityStep, Fabric, StateWatch
from topology.services.state import states_of

LABELS = ["fabric", "source"]
CAPACITY_GAUGES = {
    "capacity_left_ratio": "The share of the designed capacity that is left, with faults and what runs have out.",
    "capacity_floor_ratio": "The share that must be left.",
    "reserve_ratio": "What would be left over the floor after the worst loss of one more spine or core switch.",
    "under_floor": "1 if faults alone put the fabric under its floor.",
    "reserve_used_up": "1 if faults alone have used up a reserve that the design has.",
    "single_points_of_failure": "The parts that faults have left on their last switch, uplink, supply or instance.",
    "state_in_doubt": "1 if the state is in doubt, or has not been looked at lately.",
}


def measure_capacity() -> Iterator[Metric]:
    """From the newest stored step. What is unknown is NaN, which passes no comparison."""
    rows = StateWatch.objects.select_related("newest").defer(
        "basis", "newest__scenarios", "newest__causes"
    )
    watches = {watch.fabric_id: watch for watch in rows}
    fabrics = Fabric.objects.in_use().values_list("pk", "name", "floor")
    known = {
        name: {"capacity_floor_ratio": floor, **_figures(watches.get(pk))}
        for pk, name, floor in fabrics
    }
    for metric, meaning in CAPACITY_GAUGES.items():
        yield gauges(
            metric,
            meaning,
            "fabric",
            {name: each.get(metric, math.nan) for name, each in known.items()},
        )


def _figures(watch: StateWatch | None) -> dict[str, float]:
    """Only those that are known. Harm that has been found stands, whatever else is unknown."""
    if watch is None:
        return {"state_in_doubt": 1}
    step, codes = watch.newest, [risk.code for risk in watch.risk_list]
    in_doubt = step.in_doubt or watch.is_stale
    harm: dict[str, float] = {
        "under_floor": "under-floor" in codes,
        "reserve_used_up": "reserve-used-up" in codes,
        "single_points_of_failure": sum(len(risk.parts) for risk in watch.risk_list),
    }
    if in_doubt or step.state != CapacityStep.State.DONE:
        return {
            "state_in_doubt": in_doubt,
            **{metric: value for metric, value in harm.items() if value},
        }
    unknown = {code.replace("-", "_") for code in watch.unknown_risks}
    harm = {metric: value for metric, value in harm.items() if value or metric not in unknown}
    shares = {"capacity_left_ratio": step.share, "reserve_ratio": step.reserve}
    return {
        "state_in_doubt": 0,
        **harm,
        **{metric: value for metric, value in shares.items() if value is not None},
    }


def measure_sources() -> Iterator[Metric]:
    age = GaugeMetricFamily(
        "fabricops_source_age_seconds", "The time since its last good read.", labels=LABELS
    )
    up = GaugeMetricFamily(
        "fabricops_source_up", "0 while it fails, is overdue or was never read.", labels=LABELS
    )
    for state in states_of(list(Fabric.objects.in_use())):
        rows = {
            each.name: (each.read_at, not (each.error or each.is_stale))
            for each in state.job_sources
        }
        rows |= {
            each.name: (each.read_at, each.is_working) for each in state.sources if not each.paused
        }
        for name, (read_at, is_up) in rows.items():
            up.add_metric([state.fabric.name, name], is_up)
            if read_at:
                age.add_metric([state.fabric.name, name], clock.seconds_since(read_at))
    yield from (age, up)
