"""A drill's milestones, from the onset of the fault to stable again."""

from datetime import UTC, datetime

import msgspec

from drills.exercises.models import Drill
from drills.runbooks.models import Evidence, Prompt
from fabricops.audit.models import Event
from topology.services.engines import engine_of


class Milestone(msgspec.Struct, frozen=True):
    name: str
    # Both are None where it did not happen, or no source gives it; `note` says which.
    at: datetime | None
    after_onset_s: float | None
    note: str = ""


class HandoffDelay(msgspec.Struct, frozen=True):
    team: str
    acknowledged_by: str | None
    delay_s: float | None


def milestones(drill: Drill) -> list[Milestone]:
    marks, recovery = drill.marked, drill.measured
    if marks is None:
        return []
    evidence = list(drill.run.evidence.all())

    def milestone(name: str, at: float | None, note: str = "") -> Milestone:
        if at is None:
            return Milestone(name, None, None, note)
        return Milestone(name, datetime.fromtimestamp(at, UTC), round(at - marks.fault_at, 3))

    def stable(name: str, start: float, phase: str) -> Milestone:
        measured = getattr(recovery, phase) if recovery else None
        seconds = measured.seconds if measured else None
        return milestone(
            name,
            None if seconds is None else start + seconds,
            measured.outcome if measured else "no trace",
        )

    alarms = [each for each in evidence if each.kind == Evidence.Kind.ALARM]
    routes = next((each for each in evidence if each.data.get("role") == "routes"), None)
    acknowledged = Event.objects.about(drill.run).filter(action="run.acknowledged").first()
    return [
        milestone("Fault onset", marks.fault_at),
        *(
            milestone(f"Alarm {each.title}", each.at.timestamp() if each.ok else None, each.detail)
            for each in alarms
        ),
        *([] if alarms else [milestone("Alarm", None, "no source")]),
        milestone(
            "Acknowledged", acknowledged.at.timestamp() if acknowledged else None, "nobody did"
        ),
        milestone(
            "Routes converged",
            routes.data["converged_at"] if routes else None,
            "they never changed" if routes else "no source",
        ),
        stable("Stable while degraded", marks.fault_at, "degraded"),
        milestone("Repair", marks.repair_at),
        stable("Stable again", marks.repair_at, "restored"),
    ]


def handoff_delays(drill: Drill) -> list[HandoffDelay]:
    prompts = Prompt.objects.filter(run=drill.change.run_id, purpose=Prompt.Purpose.HANDOFF)
    return [
        HandoffDelay(
            prompt.team,
            prompt.answered_by.username,
            (prompt.closed_at - prompt.opened_at).total_seconds(),
        )
        if prompt.answer == Prompt.Answer.DONE and prompt.answered_by and prompt.closed_at
        else HandoffDelay(prompt.team, None, None)
        for prompt in prompts.select_related("answered_by")
    ]


def gpu_hours_lost(drill: Drill) -> float | None:
    """As if every GPU of the fabric ran the measured workload. None unless the topology counts every host's GPUs."""
    if drill.lost_seconds is None:
        return None
    counts = [
        device.gpus
        for device in engine_of(drill.run.revision).fabric.devices
        if device.role == "compute"
    ]
    return None if None in counts else sum(filter(None, counts)) * drill.lost_seconds / 3600
