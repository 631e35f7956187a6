"""What the ticket may do to the change: move its window, approve it, reject it or cancel it."""

from django.core.exceptions import ValidationError
from django.db import transaction

from drills.changes.services import approval, planning
from drills.tickets.core.systems.base import Decision, Window
from drills.tickets.core.workflow import ASK_AGAIN, in_minutes, is_in
from drills.tickets.services.history import ENDED
from drills.tickets.services.syncing.sync_pass import Visit
from fabricops.audit.services import record
from fabricops.common.errors import ConflictError, FabricOpsError, ForbiddenError

AWAITING = ("submitted", "approved")
# In place of an answer: its giver has no identity here, and it is looked at again once they have.
UNMAPPED = "unmapped"


def agree_on_window(visit: Visit) -> None:
    """The side that moved it wins, and FabricOps if both did."""
    if visit.change.state in ENDED or _windows_agree(visit):
        visit.save(agreed_window=in_minutes(_own_window(visit)))
        return
    has_moved_here = in_minutes(_own_window(visit)) != visit.ticket.agreed_window
    if has_moved_here or not _take_window(visit):
        with visit.unless_refused("the window"):
            visit.system.set_window(visit.remote, _own_window(visit))
            visit.read()
        if _windows_agree(visit):
            # Whoever approved the ticket until now saw another window.
            visit.save(asked_event_id=None)
    if _windows_agree(visit):
        visit.save(agreed_window=in_minutes(_own_window(visit)))
    else:
        visit.warnings.append("The ticket's window is not the plan's, so no approval there counts.")


def start_listening(visit: Visit) -> None:
    """The plan has just been posted. Whatever was decided before is not about it."""
    if visit.submission is None or _is_listening(visit):
        return
    earlier = [each for each in visit.system.decisions(visit.remote) if each.answer != "open"]
    with transaction.atomic():
        for decision in earlier:
            # In Jira, FabricOps's own move of the issue looks like an approval too.
            is_approvers = visit.connection.identities.filter(
                external_name=decision.person
            ).exists()
            if (
                is_approvers
                and _seen_as(visit, decision) != decision.answer
                and visit.change.state == "submitted"
            ):
                _refuse(
                    visit,
                    decision,
                    f"it was given before version {visit.change.version} was posted there",
                )
            _mark(visit, decision, decision.answer)
        had_another_plan = visit.ticket.asked_hash not in ("", visit.change.plan_hash)
        awaits_another_plan = had_another_plan and visit.ticket.sent_state == "submitted"
        visit.save(asked_event_id=visit.submission.pk, asked_hash=visit.change.plan_hash)
        if (earlier or awaits_another_plan) and visit.change.state == "submitted":
            visit.save(sent_state=ASK_AGAIN)


def take_decisions(visit: Visit) -> None:
    if visit.remote.is_on_hold:
        visit.warnings.append("The ticket is on hold.")
    if visit.change.state not in AWAITING or not _is_listening(visit):
        return
    decisions = sorted(
        visit.system.decisions(visit.remote), key=lambda each: each.answer != "reject"
    )
    was_answered = False
    for decision in decisions:
        if _seen_as(visit, decision) == decision.answer or not _is_listening(visit):
            continue
        if decision.answer == "open":
            _mark(visit, decision, "open")
        elif decision.answer == "reject" or _takes_approvals(visit):
            was_answered |= _take(visit, decision)
    if was_answered and visit.change.state == "submitted" and visit.system.approves_singly:
        visit.save(sent_state=ASK_AGAIN)


def take_cancellation(visit: Visit) -> None:
    """Only one that happened while the two were linked, so that a mistyped key cancels nothing."""
    names, before = visit.connection.state_map["cancelled"], visit.ticket.remote_state
    if (
        visit.change.is_editable
        and is_in(visit.remote.state, names)
        and before
        and not is_in(before, names)
    ):
        approval.cancel(visit.connection.account, visit.change, f"{visit.ticket} was cancelled")
        visit.reload_change()
    visit.save(remote_state=visit.remote.state)


def _take(visit: Visit, decision: Decision) -> bool:
    """False if it must wait."""
    identity = visit.connection.identities.filter(external_name=decision.person).first()
    if identity is None:
        cause = f"no identity says who {decision.person or 'that'} is"
        visit.warnings.append(f"A decision in the ticket does not count: {cause}.")
        if _seen_as(visit, decision) != UNMAPPED:
            _refuse(visit, decision, cause, mark_as=UNMAPPED)
        return True
    try:
        if decision.entered_by:
            raise ForbiddenError(f"{decision.entered_by} entered it in their name")
        comment = f"in {visit.ticket}, as {decision.person}"
        approval.review(
            identity.user, visit.change, decision.answer, comment, visit.ticket.asked_hash
        )
    except ForbiddenError as error:
        _refuse(visit, decision, str(error))
    except ConflictError as error:
        visit.warnings.append(f"The decision of {decision.person} waits: {error}")
        return False
    _mark(visit, decision, decision.answer)
    visit.reload_change()
    return True


def _takes_approvals(visit: Visit) -> bool:
    remote = visit.remote
    is_live = not remote.is_on_hold and not is_in(
        remote.state, visit.connection.state_map["cancelled"]
    )
    return (
        visit.change.state == "submitted"
        and remote.is_approved
        and is_live
        and _windows_agree(visit)
    )


def _is_listening(visit: Visit) -> bool:
    asked = (visit.ticket.asked_event_id, visit.ticket.asked_hash)
    return visit.submission is not None and asked == (visit.submission.pk, visit.change.plan_hash)


@transaction.atomic
def _refuse(visit: Visit, decision: Decision, cause: str, mark_as: str = "") -> None:
    what = "approval" if decision.answer == "approve" else "rejection"
    summary = (
        f"The {what} by {decision.person or 'nobody'} in {visit.ticket} does not count: {cause}"
    )
    record(None, "ticket.decision_refused", visit.change, summary)
    _mark(visit, decision, mark_as or decision.answer)


def _seen_as(visit: Visit, decision: Decision) -> str | None:
    return (
        visit.ticket.seen_decisions.filter(remote_id=decision.id)
        .values_list("answer", flat=True)
        .first()
    )


@transaction.atomic
def _mark(visit: Visit, decision: Decision, answer: str) -> None:
    visit.save()
    visit.ticket.seen_decisions.update_or_create(remote_id=decision.id, defaults={"answer": answer})


def _take_window(visit: Visit) -> bool:
    """As any edit does, it voids the approvals. A plan that was submitted is submitted again."""
    change, account, (start, end) = visit.change, visit.connection.account, visit.remote.window
    if not (change.is_editable and start and end):
        return False
    try:
        edited = planning.edit_change(account, change, {"window_start": start, "window_end": end})
    except (FabricOpsError, ValidationError):
        return False
    try:
        if change.state in AWAITING:
            approval.submit(account, edited)
    except FabricOpsError as error:
        summary = f"The window came from {visit.ticket}, and the plan cannot be submitted with it: {error}"
        record(None, "ticket.window_refused", change, summary)
    visit.reload_change()
    return True


def _own_window(visit: Visit) -> Window:
    return visit.change.window_start, visit.change.window_end


def _windows_agree(visit: Visit) -> bool:
    has_window = visit.connection.is_servicenow or visit.connection.start_field
    return not has_window or in_minutes(_own_window(visit)) == in_minutes(visit.remote.window)
