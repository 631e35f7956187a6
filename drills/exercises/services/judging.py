"""Judging a drill once its run has ended."""

from collections.abc import Iterator
from datetime import datetime

import msgspec
from django.db import transaction

from drills.changes.services import running
from drills.changes.services.transitions import lock
from drills.exercises.core.verdict import (
    ASK_FOR_STEP,
    Grounds,
    Proof,
    judge_envelope,
    judge_samples,
    lost_seconds,
)
from drills.exercises.models import Drill
from drills.exercises.services.reviews import give_follow_up
from drills.runbooks.models import Run
from drills.telemetry.core.recovery import Marks
from drills.telemetry.core.times import find_zone, show_time
from drills.telemetry.core.traces import check_clock, check_marks, read_trace
from drills.telemetry.models import Series
from drills.telemetry.services.series import store_uploaded
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common.errors import ConflictError, InputError

# The trace's clock may differ from the server's.
CLOCK_SLACK_S = 60
OUTCOMES = {"passed": "success", "failed": "failure", "aborted": "rolled-back"}


def judge_drill(finished: Run) -> None:
    drill = Drill.objects.filter(change__run=finished).first()
    if drill is None:
        return
    run, marks = drill.run, _marks_of(drill)
    if run.throughput is None and marks and run.state == "completed":
        drill.verdict, drill.marks = Drill.Verdict.AWAITING_TRACE, msgspec.to_builtins(marks)
        drill.reasons = [
            "The fault was undone and read back. Upload a trace of throughput to judge the drill."
        ]
        drill.envelope = msgspec.to_builtins(judge_envelope(_proofs(drill), drill.change.unchecked))
        drill.save()
    else:
        _judge(None, drill, run.throughput, marks)


def upload_trace(
    actor: User,
    drill: Drill,
    content: bytes,
    filename: str,
    *,
    column: str = "",
    time_zone: str = "UTC",
    fault_at: datetime | None = None,
    repair_at: datetime | None = None,
) -> Drill:
    """Judge a real drill on a trace. The times are the run's own unless both are given, to make them more exact."""
    actor.require(Role.OPERATOR)
    _require_open(drill)
    if (fault_at is None) != (repair_at is None):
        raise InputError("Give the times of both the fault and the repair, or neither.")
    own = _marks_of(drill)
    assert own is not None
    marks = Marks(fault_at.timestamp(), repair_at.timestamp()) if fault_at and repair_at else own
    samples = read_trace(
        content, filename, column=column, zone=find_zone(time_zone), near=marks.fault_at
    )
    check_marks(samples, marks, filename)
    _check_is_of_run(marks, own)
    check_marks(samples, own, filename)
    check_clock(samples, marks, drill.run.guard_settings.thresholds, filename)
    with transaction.atomic():
        drill = lock(drill.change).drill
        _require_open(drill)
        series = store_uploaded(samples, filename)
        drill.marks_typed_in = fault_at is not None
        record(
            actor,
            "drill.trace_uploaded",
            drill.change,
            f"Uploaded the trace {filename}",
            series=series.pk,
        )
        _judge(actor, drill, series, marks)
    return drill


def _check_is_of_run(typed: Marks, own: Marks) -> None:
    """Each happened between the request and the confirmation."""
    for event, at, asked_at, confirmed_at in (
        ("fault", typed.fault_at, own.fault_asked_at or own.fault_at, own.fault_at),
        ("repair", typed.repair_at, own.repair_asked_at or own.repair_at, own.repair_at),
    ):
        if not asked_at - CLOCK_SLACK_S <= at <= confirmed_at + CLOCK_SLACK_S:
            raise InputError(
                f"The {event} cannot have been at {show_time(at)}: this run asked for it at {show_time(asked_at)}, "
                f"and it was confirmed at {show_time(confirmed_at)}. Check the time and its zone."
            )


def _require_open(drill: Drill) -> None:
    if not drill.takes_trace:
        raise ConflictError(
            "A trace is taken only for a real drill that has run, and has no firm verdict yet."
        )


def _marks_of(drill: Drill) -> Marks | None:
    fault = drill.fault
    if fault and fault.applied_at and fault.undone_at and fault.undo_asked_at:
        moments = (fault.applied_at, fault.undone_at, fault.intended_at, fault.undo_asked_at)
        return Marks(*(moment.timestamp() for moment in moments))
    return None


def _proofs(drill: Drill) -> Iterator[Proof]:
    fault = drill.fault
    if fault is None or fault.undone_at is None:
        return
    provenance = {"manual": "typed in", "simulator": "simulated"}.get(
        fault.step.connector, "measured"
    )
    provenance = "typed in" if fault.restored_by_id else provenance
    yield Proof(["links"], True, provenance, f"The undo was read back. {fault.detail}".strip())
    for each in drill.run.evidence.filter(at__gte=fault.undone_at):
        if each.proves:
            yield Proof(each.proves, each.ok, each.provenance, f"{each.title}: {each.detail}")


def _grounds_of(drill: Drill, series: Series | None, marks: Marks | None) -> Grounds:
    run = drill.run
    # Live samples from while people did the prechecks are no part of the baseline.
    began = run.baseline_started_at if series == run.throughput else None
    return Grounds(
        guards=run.guard_settings,
        marks=marks,
        since=began.timestamp() if began else None,
        provenance=series.provenance if series else "no data",
        proofs=list(_proofs(drill)),
        unchecked=drill.change.unchecked,
        completed=run.state == "completed",
        abort_reason=run.abort_reason,
        failure=_failure_of(run),
    )


def _judge(actor: User | None, drill: Drill, series: Series | None, marks: Marks | None) -> None:
    if series and marks:
        marks = msgspec.structs.replace(marks, sample_span_s=series.sample_span_s)
    grounds = _grounds_of(drill, series, marks)
    samples = grounds.relevant(series.read()) if series and marks else []
    judged = judge_samples(samples, grounds)
    baseline = judged.recovery.baseline if judged.recovery else None
    drill.lost_seconds = (
        lost_seconds(samples, baseline, marks.fault_at) if marks and baseline else None
    )
    drill.verdict, drill.reasons, drill.series = judged.verdict, judged.reasons, series
    drill.marks, drill.recovery, drill.envelope = msgspec.to_builtins(
        [marks, judged.recovery, judged.envelope]
    )
    drill.save()
    _conclude(actor, drill, grounds)


def _failure_of(run: Run) -> str | None:
    if run.pages.exists():
        return "The rollback failed at first, and its owner had to be paged."
    failed = run.evidence.filter(kind="check", ok=False).first()
    return f"The check '{failed.title}' failed. {failed.detail}" if failed else None


def _conclude(actor: User | None, drill: Drill, grounds: Grounds) -> None:
    run, change = drill.run, drill.change
    summary = f"The drill's verdict{' (simulated)' if run.simulated else ''}: {drill.verdict}"
    facts = {"verdict": drill.verdict, "simulated": run.simulated, "recovery": drill.recovery}
    record(actor, "drill.judged", change, summary, **facts, grounds=msgspec.to_builtins(grounds))
    if ASK_FOR_STEP in drill.reasons:
        give_follow_up(None, drill, " ".join(drill.reasons), run.rollback_owner)
    if drill.verdict in OUTCOMES and not running.awaits_post_review(change):
        running.record_outcome(None, change, OUTCOMES[drill.verdict], "")
