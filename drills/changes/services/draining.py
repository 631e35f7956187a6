"""The jobs that a change must wait for."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from drills.changes.core.draining import Occupant, Wait, timetable
from drills.changes.core.readiness import Check
from drills.changes.models import Change
from drills.changes.services.planned import waves_to_judge
from drills.runbooks.core.definition import ActionEntry
from fabricops.common import clock
from topology.services.state import FabricState, in_utc

MOST_NAMED = 3


def occupants(change: Change, state: FabricState) -> list[Occupant]:
    """Empty unless the plan waits for jobs to end."""
    evicts = any(
        isinstance(entry, ActionEntry) and entry.operation == "evict"
        for entry in change.definition.steps
    )
    if change.affected_hosts != Change.AffectedHosts.EMPTY or evicts:
        return []
    return [Occupant(job.record.name, job.hosts, job.record.ends_at) for job in state.running]


def earliest_start(change: Change) -> datetime:
    start = change.window[0] if change.window else change.window_start
    return max(clock.now(), start or clock.now())


def done_by(change: Change, state: FabricState) -> tuple[datetime, list[Wait]]:
    each = timedelta(minutes=change.minutes_per_device)
    return timetable(
        waves_to_judge(change, state), occupants(change, state), earliest_start(change), each
    )


def checks(change: Change, state: FabricState) -> Iterator[Check]:
    """Only a note: a job may end early, and no wave goes while one runs on its hosts."""
    if (
        change.simulated
        or change.affected_hosts != Change.AffectedHosts.EMPTY
        or change.window_end is None
    ):
        return
    end, waits = done_by(change, state)
    if not waits:
        return
    lines = [
        f"Wave {wave} waits for {job}, "
        + (f"until {in_utc(until)}." if until else "whose end is not known.")
        for wave, job, until in waits[:MOST_NAMED]
    ]
    is_known = all(wait.until for wait in waits)
    lines.append(
        f"So the work ends at about {in_utc(end)}."
        if is_known
        else "So the work's end is not known."
    )
    is_late = end + timedelta(minutes=change.rollback_minutes) > change.window_end
    remedy = "That is too late for the window. Move it, or add later ones." if is_late else ""
    yield Check("draining", "note", " ".join(lines), remedy)
