"""The window, freezes, and the age of what the answer rests on."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from drills.changes.core.readiness import Check, Stage, Status
from drills.changes.core.schedule import Span
from drills.changes.models import Change, Period
from drills.telemetry.models import Provenance
from fabricops.common import clock
from topology.services.state import FabricState, in_utc


def plan_checks(change: Change, stage: Stage) -> Iterator[Check]:
    if change.window and change.reverse_by:
        yield _window(change, stage, *change.window, change.reverse_by)
    for start, end in change.windows_ahead if change.pauses and change.run is None else ():
        if end - start < change.wave_and_rollback:
            reason = (
                f"The one that opens at {in_utc(start)} is too short for a wave and its rollback."
            )
            yield Check("window", "no-go", reason, "Widen it, or take it out.", overridable=False)
    yield _baseline_age(change)


def fabric_checks(change: Change, stage: Stage, state: FabricState) -> Iterator[Check]:
    # A freeze in a later window is no reason to stop tonight's work.
    windows = change.windows_ahead[: None if stage in ("submit", "approve") else 1]
    if windows:
        yield from _periods(change, windows)
    for doubt in state.doubts:
        is_final = doubt.code == "archived"
        status: Status = "note" if change.simulated and not is_final else "unknown"
        facts = (doubt.code, *doubt.facts)
        yield Check(
            "topology", status, doubt.reason, doubt.remedy, overridable=not is_final, facts=facts
        )
    if not state.doubts:
        yield Check(
            "topology",
            "go",
            f"It was last captured or confirmed at {in_utc(change.fabric.verified_at)}.",
        )


def _window(
    change: Change, stage: Stage, start: datetime, end: datetime, reverse_by: datetime
) -> Check:
    now, remedy = clock.now(), "Give the plan another window; it then needs approval again."
    overruns = bool(change.run and change.run.may_overrun)
    if reverse_by <= start:
        return Check(
            "window",
            "no-go",
            "The window is too short: the rollback alone would fill it.",
            remedy,
            overridable=False,
        )
    if now >= end:
        return Check(
            "window", "no-go", f"The window ended at {in_utc(end)}.", remedy, overridable=False
        )
    if now >= reverse_by and not overruns:
        reason = f"The last safe time to reverse was {in_utc(reverse_by)}."
        return Check("window", "no-go", reason, remedy, overridable=False)
    if now < start and stage not in ("submit", "approve"):
        # What else runs was judged for the window, so starting early is a new plan and not an override.
        return Check(
            "window-not-open",
            "no-go",
            f"The window opens at {in_utc(start)}.",
            "Wait until then.",
            overridable=False,
        )
    rollback, minutes = (
        end - reverse_by,
        change.duration_minutes - change.waves_before * change.minutes_per_device,
    )
    room = sum(
        (ends - rollback - max(now, begins) for begins, ends in change.windows_ahead), timedelta()
    )
    if change.run is None and timedelta(minutes=minutes) > room and not change.simulated:
        reason = (
            f"The work takes {minutes:.0f} minutes, and will not be done by the last safe time."
        )
        return Check("window", "note", reason, "Widen the window, or expect a partial result.")
    return Check("window", "go", f"The last safe time to reverse is {in_utc(reverse_by)}.")


def _periods(change: Change, own: list[Span]) -> Iterator[Check]:
    ahead = [(max(start, min(clock.now(), end)), end) for start, end in own]
    periods = list(Period.objects.for_fabric(change.fabric))
    status: Status = "note" if change.kind == Change.Kind.EMERGENCY else "no-go"
    touching = {
        each: [span for window in ahead for span in each.within(window)] for each in periods
    }
    freezes = [
        (period, spans[0])
        for period, spans in touching.items()
        if period.kind == "freeze" and spans
    ]
    for period, (begins, ends) in freezes:
        reason = f"'{period}' lasts from {in_utc(begins)} to {in_utc(ends)}."
        facts = (str(period), in_utc(begins), in_utc(ends))
        yield Check(
            "freeze", status, reason, "Move the window, or raise an emergency change.", facts=facts
        )
    if not freezes:
        yield Check("freeze", "go", "No freeze touches the window.")
    windows = [period for period in periods if period.kind == "window"]
    for start, end in own if windows and not change.simulated else ():
        spans = [span for period in windows for span in period.within((start, end))]
        if not any(begins <= start and end <= ends for begins, ends in spans):
            which = f"The window that opens at {in_utc(start)}" if change.pauses else "The window"
            reason = f"{which} lies inside none of the fabric's maintenance windows."
            opening = (in_utc(start),) if change.pauses else ()
            yield Check(
                "maintenance-window", status, reason, "Choose one from the calendar.", facts=opening
            )


def _baseline_age(change: Change) -> Check:
    baseline, days = change.baseline, change.fabric.max_baseline_age_days
    remedy = "Put a newer one in the plan, or name none: the run takes its own."
    if baseline is None:
        if change.simulated or change.source:
            return Check("baseline", "go", "The run takes a fresh one before it touches anything.")
        return Check(
            "baseline", "note", "No live throughput is read, so only a person can abort the run."
        )
    if baseline.series.provenance == Provenance.SIMULATED and not change.simulated:
        return Check(
            "baseline",
            "unknown",
            "It is simulated, and says nothing of the real fabric.",
            remedy,
            facts=("simulated",),
        )
    taken, most = f"It was taken at {in_utc(baseline.taken_at)}", timedelta(days=days)
    if clock.now() - baseline.taken_at > most:
        return Check(
            "baseline",
            "unknown",
            f"{taken}, over {days} days ago.",
            remedy,
            facts=("old", str(days)),
        )
    if change.window_start and change.window_start - baseline.taken_at > most:
        return Check(
            "baseline",
            "unknown",
            f"{taken}, over {days} days before the window.",
            remedy,
            facts=("old-by-then", str(days)),
        )
    return Check("baseline", "go", f"{taken}.")
