"""The promise, checked against the device's own record and against what the operators saw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from lab.client import Json
from lab.crash.device import Fault
from lab.crash.stage import FAULT_LASTS_S
from lab.crash.workload import Evidence


def broken_at_the_device(faults: Sequence[Fault], runs: Mapping[int, Json]) -> Iterator[str]:
    for run, count in Counter(fault.run for fault in faults).items():
        if count > 1:
            yield f"Run {run} sent its action {count} times."
        if not runs.get(run, {}).get("actions"):
            yield f"Run {run} sent an action of which it has no record."
    for fault in faults:
        if fault.removed_at is None:
            yield f"Run {fault.run} left {fault.switch} out."


def lost_evidence(seen: Evidence, kept: Evidence, run: Json, drill: Json) -> Iterator[str]:
    if events := [
        number for number, event in seen.events.items() if kept.events.get(number) != event
    ]:
        yield f"Run {seen.run} lost or changed the events {events}."
    if samples := seen.samples - kept.samples:
        yield f"Run {seen.run} lost {len(samples)} samples."
    if seen.abort_accepted and run["state"] != "aborted":
        yield f"Run {seen.run} accepted an abort, and is {run['state']}."
    if (ends := sum(event["action"] == "run.finished" for event in kept.events.values())) != 1:
        yield f"Run {seen.run} ended {ends} times."
    if drill["run"] != seen.run and run["actions"]:
        yield f"Run {seen.run} acted, and its drill's verdict ignores it."
    if not drill["verdict"]:
        yield f"Run {seen.run} has no verdict."


def overstay_s(fault: Fault, run: Json) -> float:
    """A fault's deadline is its planned end, or the abort if that came first."""
    assert fault.removed_at is not None
    deadline = fault.applied_at + FAULT_LASTS_S
    if run["abort_requested_at"]:
        aborted_at = datetime.fromisoformat(run["abort_requested_at"]).timestamp()
        deadline = min(deadline, max(aborted_at, fault.applied_at))
    return max(0, fault.removed_at - deadline)
