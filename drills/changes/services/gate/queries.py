"""Do the plan's queries give data that its timings can use? It asks Prometheus, so no lock may be held."""

from collections.abc import Iterator

from drills.changes.core.readiness import Check, Stage
from drills.changes.models import Change
from drills.runbooks.core.signals import PER_LINK_ROLES
from drills.telemetry.core import promql
from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.core.recovery import TracePoint, sampling_step
from drills.telemetry.models import Provenance, Series
from drills.telemetry.services.series import recent_samples
from fabricops.common import clock

REMEDY = "Press Test now in the fabric's Monitoring, and use its query and timings."
# Long enough to show the interval of a slow scrape.
LOOK_BACK_S = 180
MOST_POINTS = 400


def checks(change: Change, stage: Stage) -> list[Check]:
    if change.simulated or not (change.source and change.query):
        return []
    try:
        found = list(_problems(change, stage))
    except TelemetryError as error:
        return [
            Check(
                "queries",
                "unknown",
                str(error),
                "Fix it, or take the Prometheus out of the plan.",
                False,
            )
        ]
    return found or [Check("queries", "go", "Each gives fresh data.")]


def plan_checks(change: Change) -> Iterator[Check]:
    """What the query's text alone shows."""
    if change.is_drill and change.source and not change.simulated:
        window_s = promql.averaging_window_s(change.query)
        if window_s > change.hold_s / 2:
            reason = f"The query averages over {window_s:g} s, so times to stable may be too long by that much."
            yield Check("queries", "note", reason, REMEDY)


def _problems(change: Change, stage: Stage) -> Iterator[Check]:
    samples = _recent(change, change.query, change.freshness_query)
    flaw = _flaw(change, samples) or _too_few(change, samples)
    if flaw:
        yield Check("queries", "no-go", f"The throughput query {flaw}.", REMEDY, overridable=False)
    elif change.is_drill and max(sample.value for sample in samples) <= 0:
        reason = "There is no throughput, and a drill needs some."
        yield Check(
            "queries",
            "note" if stage == "submit" else "no-go",
            reason,
            "Start a workload first.",
            False,
        )
    for role, query in change.signals.items():
        if role not in PER_LINK_ROLES and (flaw := _flaw(change, _recent(change, query))):
            yield Check(
                "queries",
                "no-go",
                f"The {role} query {flaw}.",
                "Fix it, or take it out of the plan.",
                False,
            )


def _recent(change: Change, query: str, freshness_query: str = "") -> list[TracePoint]:
    series = Series(
        provenance=Provenance.MEASURED,
        source=change.source,
        query=query,
        freshness_query=freshness_query,
        step_s=change.step_s,
    )
    return recent_samples(
        series, max(change.stale_after_s, min(LOOK_BACK_S, MOST_POINTS * change.step_s))
    )


def _flaw(change: Change, samples: list[TracePoint]) -> str:
    if not samples:
        return "gives no data"
    step_s = sampling_step(samples) or 0
    if step_s >= change.stale_after_s - change.step_s:
        return f"gives a sample every {step_s:.0f} s, and the plan takes data as stale after {change.stale_after_s:g} s"
    if clock.now().timestamp() - samples[-1].at > change.stale_after_s:
        return f"has given no data for over {change.stale_after_s:g} s"
    return ""


def _too_few(change: Change, samples: list[TracePoint]) -> str:
    step_s = sampling_step(samples) or 0
    if (change.min_samples - 1) * step_s <= min(change.hold_s, change.baseline_s):
        return ""
    return f"gives a sample every {step_s:.3g} s: too few for the plan's baseline and hold"
