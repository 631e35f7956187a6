"""Watches what a run no longer attends to: actions that may yet arrive, and those that a person has taken over."""

from functools import partial

from django.db import transaction
from django.db.models import Q

from drills.runbooks.core.driver import Driver
from drills.runbooks.models import Action
from drills.runbooks.services import long_calls, outages
from drills.runbooks.services.actions import write_journal
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.executor import advance_run
from drills.runbooks.services.lease import Lease
from drills.runbooks.services.reconciler import isolated
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.server import due_work
from topology.core.drift.renames import follow
from topology.models import Fault, Outage
from topology.services.state import state_of

PROBE_EVERY_S = 2


def is_doubted() -> Q:
    """Undone, and yet it may still turn up."""
    is_counted = Q(outage__in=Outage.objects.filter(ended_at=None))
    return Q(state=Action.State.UNDONE) & (Q(probe_until__gt=clock.now()) | is_counted)


def undo_late_arrivals() -> None:
    """A slow device, or a paused worker, can inject a fault after its rollback was verified."""
    watched = Action.objects.filter(is_doubted() | Q(state=Action.State.LEFT)).select_related("run")
    for action in due_work.claim_every(watched, PROBE_EVERY_S, "probed_at"):
        isolated(partial(_look_at, action))


def _look_at(action: Action) -> None:
    seen = "waiting"
    try:
        driver = driver_of(action.run, action.step.connector, action.step.operation)
        has_jobs = _has_jobs(driver, action)
        seen = driver.probe(action.order).state
    finally:
        if seen != action.last_seen:
            Action.objects.filter(pk=action.pk).update(last_seen=seen)
    if action.state == Action.State.LEFT:
        if not has_jobs and seen == ("applied" if action.step.needs else "absent"):
            _note_back(action)
    elif seen in ("applied", "partial") and not _is_out_on_purpose(action):
        _reopen(action)
        advance_run(action.run_id, in_worker=False)
    elif seen == "absent" and not action.may_arrive:
        _stop_counting(action)


def _has_jobs(driver: Driver, action: Action) -> bool:
    names = [job.name for job in action.jobs if not job.is_undo]
    states = long_calls.job_states(action, driver, names)
    return any(states.get(name) != "ended" for name in names)


def _is_out_on_purpose(action: Action) -> bool:
    """A later run has taken the same target out, or someone has reported it as a present fault."""
    run = action.run
    if run.simulated:
        return False
    state = state_of(run.fabric)
    renames = state.renames_since(run.revision.number)
    reported = (fault.name for fault in state.faults if fault.origin == Fault.Origin.REPORTED)
    # Not those that are only watched, or each of two would leave the fault to the other.
    others = Action.objects.filter(run__fabric=run.fabric_id).exclude(run=run).out()
    # Nor one whose undo fails: it may have taken this run's action for its own, which only this run's undo removes.
    acting = set(others.exclude(state=Action.State.UNDO_FAILED).values_list("run", flat=True))
    taken = (name for outage in state.outages if outage.run in acting for name in outage.targets)
    return not {*reported, *taken}.isdisjoint(
        follow(target, renames) for target in action.step.targets
    )


@transaction.atomic
def _stop_counting(found: Action) -> None:
    """Unless another process has seen it arrive, or has sent it, since it was probed."""
    unchanged = Action.objects.filter(
        pk=found.pk, state=Action.State.UNDONE, probe_until=found.probe_until
    )
    if unchanged.update(probed_at=clock.now()):
        outages.end_outage(found)


@transaction.atomic
def _reopen(found: Action) -> None:
    """The run rolls back again, so this undo is repeated, read back and paged for like any other."""
    lease = Lease.seize(found.run_id)
    action = lease.run.actions.filter(pk=found.pk, state=Action.State.UNDONE).first()
    if action:
        record(
            None,
            "action.arrived_late",
            lease.run,
            f"Found in place after the rollback; undoing: {action}",
        )
        fresh = {
            "undo_asked_at": None,
            "undo_sent_at": None,
            "undone_at": None,
            "restored_by": None,
        }
        write_journal(lease, action, Action.State.UNKNOWN, None, **fresh)
        outages.reopen_outage(action, is_stuck=True)
        if lease.run.state in ("recovering", "aborted"):
            was_reopened = lease.run.was_reopened or lease.run.finished_at is not None
            lease.enter(
                "rolling-back", "Rolling back again", was_reopened=was_reopened, due_at=clock.now()
            )
    lease.release()


@transaction.atomic
def _note_back(found: Action) -> None:
    lease = Lease.seize(found.run_id)
    action = lease.run.actions.filter(pk=found.pk, state=Action.State.LEFT).first()
    if action and action.step.needs:
        write_journal(
            lease, action, Action.State.FINAL, f"Read back as done: {action}", queued_jobs=[]
        )
    elif action:
        back = {"undone_at": clock.now(), "queued_jobs": [], "detail": ""}
        write_journal(
            lease, action, Action.State.UNDONE, f"Read back as restored: {action}", **back
        )
    lease.release()
