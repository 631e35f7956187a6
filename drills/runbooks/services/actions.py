"""Sending an action, and undoing it.

Commit the intent, call the device outside any transaction, commit the outcome. An intent with no outcome is never sent
again: it is unknown, and is undone.
"""

from typing import Any

import msgspec
from django.conf import settings
from django.db import DatabaseError
from django.utils.module_loading import import_string

from drills.runbooks.core.driver import AlreadyInPlaceError, Driver, Observation
from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import order_for
from drills.runbooks.models import Action
from drills.runbooks.services.connectors import load_driver
from drills.runbooks.services.interruptions import HoldError, StopError
from drills.runbooks.services.lease import InterruptedTickError, Lease
from fabricops.audit.services import record
from fabricops.common import clock
from topology.services.engines import engine_of

NO_WORKER_S = 60
UNDO_AGAIN_S = 5
# Not for ever: a later outage of the same target may be someone's own work, and must not be undone.
LATE_ARRIVAL_S = 3600


def apply(lease: Lease, index: int, step: Act) -> bool:
    """True once the action has been read back as applied."""
    action = lease.run.actions.filter(step_index=index).first()
    if action is None:
        try:
            action = _send(lease, index, step)
        except AlreadyInPlaceError as found:
            # Hosts that someone else has cordoned stay theirs. A target that is already out is a surprise.
            if not step.on_hosts:
                raise StopError(f"{step.title}: {found}") from found
            with lease.writing():
                record(None, "action.needless", lease.run, f"{step.title}: nothing to do. {found}")
            return True
    if action.state != Action.State.SENT:
        return action.state in (Action.State.APPLIED, Action.State.FINAL)
    seen = probe(lease, action)
    if seen.state == "applied":
        summary = f"{step.title}: in place. {seen.detail}"
        state = Action.State.FINAL if step.needs else Action.State.APPLIED
        _note(lease, action, state, summary, applied_at=seen.at or action.intended_at, detail=seen.detail)
        return True
    if seen.state == "failed" or (step.timeout_s and clock.seconds_since(action.intended_at) > step.timeout_s):
        raise StopError(f"{step.title} did not take effect. {seen.detail}")
    return False


def undo(lease: Lease, action: Action) -> bool:
    """True once the undo has been read back. It may be called for an action in any state."""
    if action.state == Action.State.UNDONE:
        return True
    if action.step.needs:
        _give_up(lease, action)
        return True
    if action.undo_asked_at is None:
        _note(lease, action, Action.State.UNDOING, f"Undoing: {action}", undo_asked_at=clock.now(), detail="")
    seen = None if action.undo_sent_at is None else probe(lease, action)
    if seen is None or (seen.state != "absent" and _may_repeat(action)):
        _send_undo(lease, action)
        seen = probe(lease, action) if seen is None or seen.state != "failed" else seen
    if seen.state == "absent":
        summary = f"Undone, and read back: {action}. {seen.detail}"
        _note(lease, action, Action.State.UNDONE, summary, undone_at=seen.at or action.undo_sent_at, detail=seen.detail)
        return True
    assert action.undo_asked_at is not None
    is_late = clock.seconds_since(action.undo_asked_at) > action.step.undo_timeout_s
    if action.state == Action.State.UNDOING and (seen.state == "failed" or is_late):
        detail = f"{action.detail} {seen.detail}".strip()
        _note(lease, action, Action.State.UNDO_FAILED, f"Not undone: {action}. {detail}", detail=detail)
    return False


def mark_interrupted(lease: Lease) -> Action | None:
    """An intent that a tick finds, and did not make, has lost its sender."""
    action = lease.run.actions.filter(state=Action.State.INTENDED).first()
    if action:
        _mark_unknown(lease, action, "The process that was sending it stopped.")
    return action


def probe(lease: Lease, action: Action) -> Observation:
    try:
        return _driver_for(lease, action).probe(action.order)
    except (DatabaseError, InterruptedTickError):
        raise
    except Exception as error:
        return Observation("waiting", f"Its state could not be read: {error}")


def _driver_for(lease: Lease, action: Action) -> Driver:
    """With a lease that outlasts one call of it."""
    driver = load_driver(action.step.connector)
    lease.extend(driver.deadline_s)
    return driver


def _send(lease: Lease, index: int, step: Act) -> Action:
    run = lease.run
    if not lease.in_worker:
        if clock.seconds_since(run.worker_seen_at) > NO_WORKER_S:
            raise StopError(f"No safety worker has answered for {NO_WORKER_S} s.")
        raise HoldError("No safety worker answers, so nothing is taken out.")
    passed = ""
    if step.precondition:
        passed = import_string(settings.RUN_CHECKS[step.precondition])(run, step)
    driver = load_driver(step.connector)
    order = order_for(step, engine_of(run.revision).failures, run.pk)
    lease.extend(driver.deadline_s)
    order = msgspec.structs.replace(order, before=driver.snapshot(order))
    with lease.writing(forward=True, seconds=driver.deadline_s):
        if run.state == "holding":
            lease.enter("running", "Going on", hold_reason="")
        action = Action.objects.create(run=run, step_index=index, sent_order=msgspec.to_builtins(order))
        record(None, "action.intended", run, f"{step.title}. {passed}".strip(), action_id=action.pk)
    try:
        driver.apply(action.order)
    except Exception as error:
        _mark_unknown(lease, action, str(error))
        raise StopError(f"{step.title} failed: {error}") from error
    finally:
        _watch_if_overtaken(action)
    _note(lease, action, Action.State.SENT, None)
    return action


def _watch_if_overtaken(action: Action) -> None:
    """A sender that was paused for longer than its targets are watched has them watched again."""
    Action.objects.filter(pk=action.pk, probe_until__isnull=False).update(probe_until=clock.after(LATE_ARRIVAL_S))


def _send_undo(lease: Lease, action: Action) -> None:
    """An error is only noted: reading the state back decides."""
    _note(lease, action, action.state, None, undo_sent_at=clock.now())
    try:
        _driver_for(lease, action).undo(action.order)
    except (DatabaseError, InterruptedTickError):
        raise
    except Exception as error:
        _note(lease, action, action.state, None, detail=f"The undo failed: {error}.")


def _give_up(lease: Lease, action: Action) -> None:
    with lease.writing():
        action.prompts.filter(closed_at=None).update(closed_at=clock.now())
        summary = f"This cannot be undone, and was never confirmed. Look at it: {action}"
        _note(lease, action, Action.State.FINAL, summary, probe_until=None)


def _may_repeat(action: Action) -> bool:
    return action.undo_sent_at is None or clock.seconds_since(action.undo_sent_at) >= UNDO_AGAIN_S


def _mark_unknown(lease: Lease, action: Action, cause: str) -> None:
    summary = f"It is not known whether this reached the device: {action}. {cause}"
    _note(lease, action, Action.State.UNKNOWN, summary, detail=cause, probe_until=clock.after(LATE_ARRIVAL_S))


def _note(lease: Lease, action: Action, state: str, summary: str | None, **fields: Any) -> None:
    with lease.writing():
        for name, value in {"state": state, **fields}.items():
            setattr(action, name, value)
        action.save(update_fields=["state", *fields])
        if summary:
            record(None, f"action.{state.replace('-', '_')}", lease.run, summary.strip(), action_id=action.pk)
