"""The one executor. A tick takes the run's lease, does what is due, and lets go."""

import logging
from contextlib import suppress

from django.db import DatabaseError

from drills.runbooks.core.states import FORWARD_STATES
from drills.runbooks.core.steps import Act, Undo
from drills.runbooks.models import Action, Evidence, Run, StepRecord
from drills.runbooks.services import actions, control, watching
from drills.runbooks.services.final_readings import gather_evidence
from drills.runbooks.services.full_disk import minding_the_disk
from drills.runbooks.services.lease import (
    HoldError,
    InterruptedTickError,
    Lease,
    OutOfTimeError,
    StopError,
)
from drills.runbooks.services.manual_requests import review_request
from drills.runbooks.services.paging import page_rollback_owner
from drills.runbooks.services.stepping import last_repair, recovery_since, take_step
from fabricops.common import clock
from fabricops.server import restore_hold

logger = logging.getLogger(__name__)


def advance_run(pk: int, *, in_worker: bool = True, from_epoch: int | None = None) -> None:
    if restore_hold.is_held() and Run.objects.filter(pk=pk, simulated=False).exists():
        return
    with minding_the_disk(Run.objects.filter(pk=pk)):
        lease = Lease.take(pk, in_worker=in_worker, from_epoch=from_epoch)
        if lease is None:
            return
        try:
            with suppress(InterruptedTickError):
                _tick(lease)
        finally:
            lease.release()


def _tick(lease: Lease) -> None:
    run = lease.run
    if run.state in FORWARD_STATES:
        _go_forward_or_abort(lease)
        if run.abort_requested_at is None:
            return
        with lease.writing():
            run.prompts.filter(action=None, closed_at=None).update(closed_at=clock.now())
            lease.enter("rolling-back", "Rolling back", hold_reason="")
    if run.state in ("rolling-back", "rollback-failed"):
        _roll_back(lease)
    if run.was_reopened:
        # Its evidence was taken, and judged, when it first ended.
        if run.state == "recovering":
            with lease.writing():
                lease.enter("aborted", "The action that arrived late has been undone")
        return
    # Only after the undo: a slow or broken source must never delay it.
    with suppress(Exception):
        watching.collect_live(run)
    if run.state == "recovering":
        _finish_abort(lease)


def _go_forward_or_abort(lease: Lease) -> None:
    run = lease.run
    try:
        interrupted = (
            actions.mark_interrupted(lease)
            or run.actions.filter(state=Action.State.UNKNOWN).first()
        )
        if interrupted:
            raise StopError(f"'{interrupted}' was interrupted, and its outcome is unknown.")
        if run.abort_requested_at is None:
            watching.collect_live(run)
            _check_deadlines(run)
            watching.check_signals(run)
            watching.check_ports(lease)
            review_request(lease)
            _go_forward(lease)
    except HoldError as hold:
        _hold(lease, str(hold))
    except StopError as stop:
        _abort(lease, str(stop), is_out_of_time=isinstance(stop, OutOfTimeError))
    except (InterruptedTickError, DatabaseError):
        raise
    except Exception as error:
        logger.exception("A step of %s failed", run)
        _abort(lease, f"A step failed: {error}")


def _check_time_for_wave(run: Run) -> None:
    """Only while every wave is either finished or untouched."""
    if run.wave_s is None or run.may_overrun or clock.after(run.wave_s) <= run.reverse_by:
        return
    ahead = run.step_list[run.cursor :]
    wave = next((step.wave for step in ahead if step.wave), None)
    outages = [
        step
        for step in run.step_list
        if isinstance(step, Act) and step.is_outage and step.wave == wave
    ]
    if outages and not any(
        action.step in outages and not action.is_on_offer for action in run.actions.all()
    ):
        raise OutOfTimeError(
            f"Too little of this window is left for wave {wave}, which waits for the next."
        )


def _check_deadlines(run: Run) -> None:
    _check_time_for_wave(run)
    now = clock.now()
    if now >= run.reverse_by and must_reverse_in_time(run):
        raise StopError(
            "The last safe time to reverse came, and the decision owner had not said go on."
        )
    if now >= run.ends_by and run.state == "holding":
        raise StopError("The window ended while the run was holding.")


def must_reverse_in_time(run: Run) -> bool:
    """A run that is only watching its last recovery has nothing left to reverse."""
    has_work_left = any(isinstance(step, Act | Undo) for step in run.step_list[run.cursor :])
    return has_work_left and not run.may_overrun


def _go_forward(lease: Lease) -> None:
    run = lease.run
    if run.hold_requested:
        raise HoldError("A person asked for it.")
    while run.cursor < len(run.step_list):
        _check_time_for_wave(run)
        entry = run.step_records.filter(index=run.cursor).first()
        if entry is None:
            with lease.writing(forward=True):
                entry = StepRecord.objects.create(run=run, index=run.cursor)
        is_finished = take_step(lease, entry)
        if run.state == "holding":
            with lease.writing(forward=True):
                lease.enter("running", "Going on", hold_reason="")
        if not is_finished:
            return
        with lease.writing():
            entry.finished_at = clock.now()
            entry.save(update_fields=["finished_at"])
            lease.save(cursor=run.cursor + 1)
    left = run.actions.out().first()
    if left:
        raise StopError(f"The steps ended with '{left}' still in place.")
    evidence = gather_evidence(lease)
    with lease.writing(forward=True):
        Evidence.objects.bulk_create(evidence)
        if run.state == "holding":
            lease.enter("running", "Going on", hold_reason="")
        lease.enter("completed", "The run completed")


def _hold(lease: Lease, reason: str) -> None:
    if lease.run.hold_reason != reason:
        with lease.writing():
            if lease.run.state == "holding":
                lease.save(hold_reason=reason)
            else:
                lease.enter("holding", f"Holding: {reason}", hold_reason=reason)


def _abort(lease: Lease, reason: str, *, is_out_of_time: bool = False) -> None:
    with lease.writing():
        control.abort(None, lease.run, reason)
        # A person's abort may have come first, and ends the change.
        if is_out_of_time and lease.run.abort_reason == reason:
            lease.save(ran_out_of_time=True)


def _roll_back(lease: Lease) -> None:
    """The latest action first, since a host must not take work again while its leaf is out."""
    run = lease.run
    for action in run.actions.out().exclude(state=Action.State.LEFT).order_by("-id"):
        if actions.undo(lease, action):
            continue
        if action.state == Action.State.UNDO_FAILED and run.state != "rollback-failed":
            with lease.writing():
                lease.enter("rollback-failed", f"The rollback failed: {action}")
                page_rollback_owner(run, f"'{action}' is not back on {run.fabric}. {action.detail}")
        return
    with lease.writing():
        lease.enter("recovering", _about_the_rollback(run))


def _about_the_rollback(run: Run) -> str:
    done = list(run.actions.all())
    if any(action.state == Action.State.LEFT for action in done):
        return "Everything is back, except what a person has taken over"
    if any(action.restored_by_id for action in done):
        return "Everything is back, as a person reported"
    return "Everything is back, and was read back" if done else "Nothing had been touched"


def _finish_abort(lease: Lease) -> None:
    run = lease.run
    repaired_at = last_repair(run)
    phase = recovery_since(run, repaired_at) if repaired_at else None
    summary = "The run was aborted"
    if phase and repaired_at:
        if (
            phase.outcome != "stable"
            and clock.seconds_since(repaired_at) <= run.guard_settings.settle_timeout_s
        ):
            return
        summary += (
            "; throughput is stable again"
            if phase.outcome == "stable"
            else "; throughput did NOT recover"
        )
    evidence = gather_evidence(lease)
    with lease.writing():
        Evidence.objects.bulk_create(evidence)
        lease.enter("aborted", summary)
