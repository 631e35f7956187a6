"""A person acts long after being asked, so a request to take something out stands only while the gate says go."""

from drills.runbooks.models import Action, Prompt
from drills.runbooks.services.actions import NO_WORKER, check_in_time, check_precondition
from drills.runbooks.services.lease import HoldError, Lease
from fabricops.audit.services import record
from fabricops.common import clock

ASK_THE_GATE_EVERY_S = 2
NO_WORKER_S = 10


def review_request(lease: Lease) -> None:
    """Raises HoldError while the run's request is withdrawn."""
    asked = lease.run.prompts.filter(purpose=Prompt.Purpose.APPLY, action__state=Action.State.SENT)
    request = asked.select_related("action").last()
    if request is None or request.answer or request.action is None:
        return
    action = request.action
    action.run = lease.run
    if request.closed_at:
        # It may have been done all the same, so it stays counted as out, and in the end its undo is asked for.
        check_in_time(action, "Its request was withdrawn.")
    elif _is_fresh(lease, action):
        return
    try:
        _ask_the_gate(lease, action)
    except HoldError as hold:
        _withdraw(lease, request, action)
        raise HoldError(
            f"'{action}' is withdrawn: do not do it. If you have begun, abort the run.\n{hold}"
        ) from hold
    with lease.writing():
        Action.objects.filter(pk=action.pk).update(probed_at=clock.now())
    if request.closed_at and not lease.run.hold_requested:
        with lease.writing(forward=True):
            Prompt.objects.create(
                run=lease.run, action=action, purpose=request.purpose, text=request.text
            )
            record(
                None,
                "action.asked_again",
                lease.run,
                f"The gate says go again: {action}",
                action_id=action.pk,
            )


def _is_fresh(lease: Lease, action: Action) -> bool:
    return clock.seconds_since(action.probed_at) < (
        ASK_THE_GATE_EVERY_S if lease.in_worker else NO_WORKER_S
    )


def _ask_the_gate(lease: Lease, action: Action) -> None:
    # The gate can be slow, and a reconciler has overdue undos to send.
    if not lease.in_worker:
        raise HoldError(NO_WORKER)
    check_precondition(lease.run, action.step)


def _withdraw(lease: Lease, request: Prompt, action: Action) -> None:
    if request.closed_at is None:
        with lease.writing():
            if Prompt.objects.filter(pk=request.pk, closed_at=None).update(closed_at=clock.now()):
                record(
                    None,
                    "action.withdrawn",
                    lease.run,
                    f"Withdrew the request: {action}",
                    action_id=action.pk,
                )
