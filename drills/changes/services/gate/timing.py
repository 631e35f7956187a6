"""The window, freezes, and the age of what the answer rests on.

A reason never holds the present time or the viewer's zone, because an override is bound to its words.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from drills.changes.core.readiness import Check, Stage, Status
from drills.changes.models import Change, Period
from drills.telemetry.models import Provenance
from fabricops.common import clock


def in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def checks(change: Change, stage: Stage) -> Iterator[Check]:
    if change.window_start and change.window_end and change.reverse_by:
        yield _window(change, stage, change.window_start, change.window_end, change.reverse_by)
        yield from _periods(change, change.window_start, change.window_end)
    yield _topology_age(change)
    yield _baseline_age(change)


def _window(change: Change, stage: Stage, start: datetime, end: datetime, reverse_by: datetime) -> Check:
    now, remedy = clock.now(), "Give the plan another window; it then needs approval again."
    overruns = bool(change.run and change.run.may_overrun)
    if reverse_by <= start:
        return Check("Window", "no-go", "It is no longer than the rollback takes.", remedy, overridable=False)
    if now >= end:
        return Check("Window", "no-go", f"It ended at {in_utc(end)}.", remedy, overridable=False)
    if now >= reverse_by and not overruns:
        reason = f"The last safe time to reverse was {in_utc(reverse_by)}."
        return Check("Window", "no-go", reason, remedy, overridable=False)
    if now < start and stage not in ("submit", "approve"):
        # What else runs was judged for the window, so starting early is a new plan and not an override.
        return Check("Window", "no-go", f"It opens at {in_utc(start)}.", "Wait until then.", overridable=False)
    if (
        change.run is None
        and max(now, start) + timedelta(minutes=change.duration_minutes) > reverse_by
        and not change.simulated
    ):
        reason = f"The work takes {change.duration_minutes:.0f} minutes, and will not be done by the last safe time."
        return Check("Window", "note", reason, "Widen the window, or expect a partial result.")
    return Check("Window", "go", f"The last safe time to reverse is {in_utc(reverse_by)}.")


def _periods(change: Change, start: datetime, end: datetime) -> Iterator[Check]:
    ahead = (max(start, min(clock.now(), end)), end)
    periods = list(Period.objects.for_fabric(change.fabric))
    status: Status = "note" if change.kind == Change.Kind.EMERGENCY else "no-go"
    freezes = [(period, spans[0]) for period in periods if period.kind == "freeze" and (spans := period.within(ahead))]
    for period, (begins, ends) in freezes:
        reason = f"'{period}' lasts from {in_utc(begins)} to {in_utc(ends)}."
        yield Check("Freeze", status, reason, "Move the window, or raise an emergency change.")
    if not freezes:
        yield Check("Freeze", "go", "No freeze touches the window.")
    windows = [period for period in periods if period.kind == "window"]
    spans = [span for period in windows for span in period.within((start, end))]
    if windows and not change.simulated and not any(begins <= start and end <= ends for begins, ends in spans):
        reason = "The window lies inside none of the fabric's maintenance windows."
        yield Check("Maintenance window", status, reason, "Choose one from the calendar.")


def _topology_age(change: Change) -> Check:
    fabric = change.fabric
    if fabric.doubt:
        return Check("Topology", "note" if change.simulated else "unknown", fabric.doubt, "See the fabric's page.")
    known = f"Revision {fabric.revision.number} was last known true at {in_utc(fabric.verified_at)}"
    if not fabric.is_stale:
        return Check("Topology", "go", f"{known}.")
    reason = f"{known}, over {fabric.max_topology_age_days} days ago."
    remedy = "Import a new capture, or confirm on the fabric's History tab that it is still true."
    return Check("Topology", "note" if change.simulated else "unknown", reason, remedy)


def _baseline_age(change: Change) -> Check:
    baseline, days = change.baseline, change.fabric.max_baseline_age_days
    remedy = "Take or upload a new one, and put it in the plan."
    if baseline is None:
        if change.simulated or change.source:
            return Check("Baseline", "go", "The run takes a fresh one before it touches anything.")
        return Check("Baseline", "note", "Nothing live watches the run, so only a person can abort it.")
    if baseline.series.provenance == Provenance.SIMULATED and not change.simulated:
        return Check("Baseline", "unknown", "It is simulated, and says nothing of the real fabric.", remedy)
    if clock.now() - baseline.taken_at > timedelta(days=days):
        return Check(
            "Baseline", "unknown", f"It was taken at {in_utc(baseline.taken_at)}, over {days} days ago.", remedy
        )
    return Check("Baseline", "go", f"It was taken at {in_utc(baseline.taken_at)}.")
