"""Sending an action, and undoing it.

Commit the intent, call the device outside any transaction, commit the outcome. An intent with no outcome is never sent
again: it is unknown, and is undone. What a device has queued is followed to its end.
"""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import msgspec
from django.db import DatabaseError

from drills.runbooks.core.driver import (
    AlreadyInPlaceError,
    Driver,
    NotYetError,
    Observation,
    Unproven,
)
from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import order_for
from drills.runbooks.models import Action, Prompt, QueuedJob, Run
from drills.runbooks.services import long_calls, outages, watching
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.lease import HoldError, InterruptedTickError, Lease, StopError
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.hooks import Hook
from fabricops.server.health import SAFETY_REMEDY
from topology.services.engines import engine_of

Result = TypeVar("Result")

# Raises HoldError unless the step may be sent now. Returns the words for the journal.
GATE: Hook[[Run, Act], str] = Hook()
# The names of the jobs that a run may end.
CONSENTED_JOBS: Hook[[Run], tuple[str, ...]] = Hook()

NO_WORKER_S = 60
NO_WORKER = f"No safety worker answers, so nothing is taken out. {SAFETY_REMEDY}"
UNDO_AGAIN_S = 5
# Not for ever: a later outage of the same target may be someone's own work, and must not be undone.
LATE_ARRIVAL_S = 3600


def apply(lease: Lease, index: int, step: Act) -> bool:
    """True once the action has been read back as applied."""
    action = lease.run.actions.filter(step_index=index).first()
    if action is None:
        try:
            action = _send(lease, index, step)
        except NotYetError as reason:
            raise HoldError(f"{step.title}: {reason}") from reason
        except AlreadyInPlaceError as found:
            # Hosts that someone else has cordoned stay theirs. A target that is already out is a surprise.
            if not step.on_hosts:
                raise StopError(f"{step.title}: {found}") from found
            with lease.writing():
                record(None, "action.needless", lease.run, f"{step.title}: nothing to do. {found}")
            return True
    if action.state != Action.State.SENT:
        return action.state in (Action.State.APPLIED, Action.State.FINAL)
    call = long_calls.call_of(action)
    if call and (call.error or not call.has_ended):
        # If it has failed, the next tick finds it interrupted.
        return False
    _follow_jobs(lease, action)
    seen = probe(lease, action)
    # A person's no counts at once. Their yes counts only while the probe agrees.
    is_denied = action.prompts.filter(
        purpose=Prompt.Purpose.CHECK, answer=Prompt.Answer.FAILED
    ).exists()
    if isinstance(seen, Unproven) or is_denied:
        seen = _ask_a_person(lease, action, seen)
    if seen.state == "applied" and not any(job.is_running for job in action.jobs):
        summary = f"{step.title}: in place. {seen.detail}"
        state = Action.State.FINAL if step.needs else Action.State.APPLIED
        write_journal(
            lease,
            action,
            state,
            summary,
            applied_at=seen.at or action.intended_at,
            detail=seen.detail,
        )
        return True
    if seen.state == "failed":
        raise StopError(f"{step.title} did not take effect. {seen.detail}")
    check_in_time(action, f"{_about_jobs(action)} {seen.detail}".strip())
    return False


def check_in_time(action: Action, detail: str) -> None:
    step = action.step
    if step.timeout_s and clock.seconds_since(action.intended_at) > step.timeout_s:
        raise StopError(f"{step.title} did not take effect. {detail}")


def check_precondition(run: Run, step: Act) -> str:
    """Raises HoldError unless it passes."""
    return GATE.ask(run, step) if step.precondition else ""


def undo(lease: Lease, action: Action) -> bool:
    """True once the undo has been read back, and nothing is queued. It may be called for an action in any state."""
    if action.state == Action.State.UNDONE:
        return True
    if _is_unaccounted_for(action):
        write_journal(lease, action, action.state, None, probe_until=clock.after(LATE_ARRIVAL_S))
    _follow_jobs(lease, action)
    if action.step.needs and not action.jobs:
        _give_up(lease, action)
        return True
    if action.undo_asked_at is None:
        write_journal(
            lease,
            action,
            Action.State.UNDOING,
            f"Undoing: {action}",
            undo_asked_at=clock.now(),
            detail="",
        )
    seen = probe(lease, action) if action.step.needs else _undo_and_probe(lease, action)
    if seen.state == "absent" and not action.jobs:
        summary = f"Undone, and read back: {action}. {seen.detail}"
        if action.may_arrive and action.outage_id:
            summary += " It may yet arrive, so it still counts as out."
        undone = {"undone_at": seen.at or action.undo_sent_at, "detail": seen.detail}
        write_journal(lease, action, Action.State.UNDONE, summary, **undone)
        return True
    assert action.undo_asked_at is not None
    is_late = clock.seconds_since(action.undo_asked_at) > action.step.undo_timeout_s
    if action.state == Action.State.UNDOING and (seen.state == "failed" or is_late):
        detail = " ".join(filter(None, [action.detail, _about_jobs(action), seen.detail]))
        write_journal(
            lease,
            action,
            Action.State.UNDO_FAILED,
            f"Not undone: {action}. {detail}",
            detail=detail,
        )
    return False


def mark_interrupted(lease: Lease) -> Action | None:
    """An intent that a tick finds, and did not make, has lost its sender. So has a long call that has fallen silent."""
    for action in lease.run.actions.filter(state__in=[Action.State.INTENDED, Action.State.SENT]):
        call = long_calls.call_of(action)
        if action.state == Action.State.INTENDED:
            _mark_unknown(lease, action, "The process that was sending it stopped.")
            return action
        if call and call.failure:
            _mark_unknown(lease, action, call.failure)
            return action
    return None


def probe(lease: Lease, action: Action) -> Observation:
    seen = _ask(
        lease,
        action,
        lambda driver: driver.probe(action.order),
        lambda error: Observation("waiting", f"Its state could not be read: {error}"),
    )
    if seen.state != action.last_seen or (seen.state == "applied" and not action.has_arrived):
        has_arrived = action.has_arrived or seen.state == "applied"
        write_journal(
            lease, action, action.state, None, last_seen=seen.state, has_arrived=has_arrived
        )
    return seen


def _ask(
    lease: Lease,
    action: Action,
    call: Callable[[Driver], Result],
    on_error: Callable[[Exception], Result],
) -> Result:
    """One call of the action's driver, under a lease that outlasts it."""
    try:
        driver = driver_of(lease.run, action.step.connector, action.step.operation)
        lease.extend(driver.deadline_s)
        return call(driver)
    except (DatabaseError, InterruptedTickError):
        raise
    except Exception as error:
        return on_error(error)


def _ask_a_person(lease: Lease, action: Action, seen: Observation) -> Observation:
    prompt = action.prompts.filter(purpose=Prompt.Purpose.CHECK).first()
    if prompt is None:
        text = f"Check that this has happened, and is over: {action}\nIt has been sent, so do not repeat it."
        with lease.writing(forward=True):
            Prompt.objects.create(
                run=lease.run,
                action=action,
                purpose=Prompt.Purpose.CHECK,
                text=f"{text} {seen.detail}",
            )
    if prompt is None or not prompt.answer:
        return seen
    state: Literal["applied", "failed"] = (
        "applied" if prompt.answer == Prompt.Answer.DONE else "failed"
    )
    return Observation(
        state, f"Typed in by {prompt.answered_by}: {prompt.note or prompt.answer}", prompt.done_at
    )


def _follow_jobs(lease: Lease, action: Action) -> None:
    """Before a probe, which says nothing of a job that ends after it."""
    if not action.jobs:
        return
    names = [job.name for job in action.jobs]
    states = _ask(
        lease, action, lambda driver: long_calls.job_states(action, driver, names), lambda error: {}
    )
    left = []
    for job in action.jobs:
        state = states.get(job.name, "unknown")
        # Where the device will not say, an action's job is over once it has landed, and an undo is just read back.
        if state == "running" or (
            state == "unknown" and not job.is_undo and not action.has_arrived
        ):
            left.append(QueuedJob(job.name, job.is_undo, is_running=state == "running"))
    if left != action.jobs:
        fields = {"queued_jobs": msgspec.to_builtins(left)}
        if _is_queued(action) and all(job.is_undo for job in left):
            # A device may show a job's effect late, so an undo always follows its end.
            fields["undo_sent_at"] = None
        write_journal(lease, action, action.state, None, **fields)


def _is_unaccounted_for(action: Action) -> bool:
    """A device took it, has no job to follow, and has not shown it yet. It may be slow without saying so."""
    is_sent_outage = action.state == Action.State.SENT and action.step.is_outage
    return (
        is_sent_outage and action.step.is_read_back and not action.has_arrived and not action.jobs
    )


def _is_queued(action: Action) -> bool:
    return any(not job.is_undo for job in action.jobs)


def _about_jobs(action: Action) -> str:
    if not action.jobs:
        return ""
    call = long_calls.call_of(action)
    if call:
        if call.failure:
            return "It may be half done, or still under way."
        if not call.has_ended:
            return "It is still under way, and is not cut short."
    if any(job.is_running for job in action.jobs):
        return "The device still has a job of it queued."
    return "The device queued it, and does not say that the job has ended."


def _with_jobs(action: Action, driver: Driver, *, is_undo: bool) -> dict[str, Any]:
    """The field to write, if the driver's last call left jobs queued."""
    new = [QueuedJob(name, is_undo) for name in dict.fromkeys(driver.queued_jobs())]
    return {"queued_jobs": msgspec.to_builtins([*action.jobs, *new])} if new else {}


def _send(lease: Lease, index: int, step: Act) -> Action:
    run = lease.run
    if not lease.in_worker:
        if clock.seconds_since(run.worker_seen_at) > NO_WORKER_S:
            raise StopError(f"No safety worker has answered for {NO_WORKER_S} s. {SAFETY_REMEDY}")
        raise HoldError(NO_WORKER)
    watching.renew_ports(lease)
    passed = check_precondition(run, step)
    driver = driver_of(run, step.connector, step.operation)
    order = order_for(step, engine_of(run.revision).failures, run.pk)
    if step.needs == "job-owner-consent":
        order = msgspec.structs.replace(order, consented_jobs=CONSENTED_JOBS.ask(run))
    lease.extend(driver.deadline_s)
    order = msgspec.structs.replace(order, before=driver.snapshot(order))
    is_long = driver.operation(step.operation).takes_s > 0
    with lease.writing(forward=True, seconds=driver.deadline_s):
        if run.state == "holding":
            lease.enter("running", "Going on", hold_reason="")
        fields = long_calls.intent() if is_long else {}
        action = Action.objects.create(
            run=run, step_index=index, sent_order=msgspec.to_builtins(order), **fields
        )
        outages.begin_outage(action)
        record(None, "action.intended", run, f"{step.title}. {passed}".strip(), action_id=action.pk)
    if is_long:
        long_calls.start(action, driver, afterwards=lambda: _watch_if_overtaken(action))
        write_journal(lease, action, Action.State.SENT, None)
        return action
    try:
        driver.apply(action.order)
    except Exception as error:
        _mark_unknown(lease, action, str(error), **_with_jobs(action, driver, is_undo=False))
        raise StopError(f"{step.title} failed: {error}") from error
    finally:
        _watch_if_overtaken(action)
    write_journal(
        lease, action, Action.State.SENT, None, **_with_jobs(action, driver, is_undo=False)
    )
    return action


def _watch_if_overtaken(action: Action) -> None:
    """A sender that was paused until after the rollback has its targets watched, and counted as out, again."""
    overtaken = Action.objects.filter(pk=action.pk, probe_until__isnull=False, has_arrived=False)
    if overtaken.update(probe_until=clock.after(LATE_ARRIVAL_S)):
        outages.reopen_outage(action, is_stuck=False)


def _undo_and_probe(lease: Lease, action: Action) -> Observation:
    is_first = action.undo_sent_at is None
    if is_first and not action.may_arrive and not action.jobs:
        _send_undo(lease, action)
        return probe(lease, action)
    # Looking first tells an action that has arrived from one that is still on its way.
    seen = probe(lease, action)
    if not _needs_undo(action, seen):
        return seen
    _send_undo(lease, action)
    # A person's "I cannot" must fail the rollback, though they have just been asked again.
    return seen if seen.state == "failed" and not is_first else probe(lease, action)


def _needs_undo(action: Action, seen: Observation) -> bool:
    # A second undo in the queue could land during later work on the same target.
    if any(job.is_undo for job in action.jobs):
        return False
    if seen.state == "absent":
        return action.undo_sent_at is None and not _is_queued(action)
    return action.undo_sent_at is None or clock.seconds_since(action.undo_sent_at) >= UNDO_AGAIN_S


def _send_undo(lease: Lease, action: Action) -> None:
    """An error is only noted: reading the state back decides."""
    outcome: dict[str, Any] = {}

    def send(driver: Driver) -> None:
        try:
            driver.undo(action.order)
        finally:
            outcome.update(_with_jobs(action, driver, is_undo=True))

    write_journal(lease, action, action.state, None, undo_sent_at=clock.now())
    _ask(lease, action, send, lambda error: outcome.update(detail=f"The undo failed: {error}."))
    if outcome:
        write_journal(lease, action, action.state, None, **outcome)


def _give_up(lease: Lease, action: Action) -> None:
    with lease.writing():
        action.prompts.filter(closed_at=None).update(closed_at=clock.now())
        doubt = "has been done" if action.has_arrived else "was never confirmed"
        summary = f"This cannot be undone, and {doubt}. Look at it: {action}"
        write_journal(lease, action, Action.State.FINAL, summary, probe_until=None)


def _mark_unknown(lease: Lease, action: Action, cause: str, **fields: Any) -> None:
    summary = f"It is not known whether this reached the device: {action}. {cause}"
    probe_until = clock.after(LATE_ARRIVAL_S)
    write_journal(
        lease,
        action,
        Action.State.UNKNOWN,
        summary,
        detail=cause,
        probe_until=probe_until,
        **fields,
    )


def write_journal(
    lease: Lease, action: Action, state: str, summary: str | None, **fields: Any
) -> None:
    is_new_state = state != action.state
    with lease.writing():
        for name, value in {"state": state, **fields}.items():
            setattr(action, name, value)
        action.save(update_fields=["state", *fields])
        if is_new_state:
            outages.follow_journal(action)
        if summary:
            record(
                None,
                f"action.{state.replace('-', '_')}",
                lease.run,
                summary.strip(),
                action_id=action.pk,
            )
