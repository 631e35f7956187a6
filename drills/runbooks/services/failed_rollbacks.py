"""What people say of a rollback that FabricOps could not finish, or cannot be sure of."""

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils.functional import SimpleLazyObject

from drills.runbooks.models import Action, Run
from drills.runbooks.services import outages
from drills.runbooks.services.actions import LATE_ARRIVAL_S, write_journal
from drills.runbooks.services.control import wake
from drills.runbooks.services.lease import Lease
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError


def failed_rollbacks() -> QuerySet[Run]:
    """On real fabrics."""
    runs = Run.objects.filter(finished_at=None, state="rollback-failed", simulated=False)
    return runs.select_related("fabric", "rollback_owner").only(
        "title", "fabric__name", "rollback_owner__username"
    )


def banner_variables() -> dict[str, object]:
    def read() -> list[Run]:
        try:
            return list(failed_rollbacks())
        except DatabaseError:
            # The page that says so must still be drawn.
            return []

    return {"failed_rollbacks": SimpleLazyObject(read)}


@transaction.atomic
def acknowledge_rollback(actor: User, run: Run, note: str) -> None:
    """A person takes over. The run ends and sends nothing more, and its targets count as out until they are back."""
    actor.require(Role.OPERATOR)
    text = _required(note)
    lease = Lease.seize(run.pk)
    if lease.run.state != "rollback-failed":
        raise ConflictError(
            f"This run is {lease.run.state}, so it has no failed rollback to acknowledge."
        )
    record(actor, "run.rollback_acknowledged", run, f"Took over the failed rollback: {text}")
    for action in lease.run.actions.out():
        write_journal(lease, action, Action.State.LEFT, f"Left out: {action}")
    lease.run.prompts.filter(closed_at=None).update(closed_at=clock.now())
    lease.enter("aborted", f"The run was aborted; {actor} has taken over what is still out")
    lease.release()


@transaction.atomic
def confirm_restored(actor: User, action: Action, note: str) -> None:
    """A person's word takes the place of reading the action back."""
    actor.require(Role.OPERATOR)
    text = _required(note)
    lease = Lease.seize(action.run_id)
    action = lease.run.actions.get(pk=action.pk)
    if not action.awaits_a_person:
        raise ConflictError(f"'{action}' is {action.state}, so there is nothing to confirm.")
    if action.is_seen_out and not actor.is_admin:
        raise ConflictError(
            "The device last showed it as in place, or as queued. Restore it, and FabricOps will see that. "
            "If it must stay out, acknowledge the failed rollback. Only an admin can overrule the device."
        )
    record(
        actor,
        "action.restored",
        lease.run,
        f"Said that it is back: {action}. {text}",
        action_id=action.pk,
    )
    if action.state != Action.State.UNDONE:
        _close(lease, action, actor, text)
    outages.end_outage(action)
    lease.release()
    wake(action.run_id)


def _close(lease: Lease, action: Action, actor: User, text: str) -> None:
    action.prompts.filter(closed_at=None).update(closed_at=clock.now())
    may_arrive = action.may_arrive or bool(action.queued_jobs)
    # A probe that was overruled would only reopen the run.
    is_watched = may_arrive and not action.is_seen_out and not action.step.needs
    write_journal(
        lease,
        action,
        Action.State.FINAL if action.step.needs else Action.State.UNDONE,
        None,
        restored_by=actor,
        detail=f"Typed in by {actor}: {text}",
        undone_at=None if action.step.needs else clock.now(),
        probe_until=clock.after(LATE_ARRIVAL_S) if is_watched else None,
        queued_jobs=[],
    )


def _required(text: str) -> str:
    if not text.strip():
        raise InputError("Note what you did, and what you saw.")
    return without_secrets(text.strip())
