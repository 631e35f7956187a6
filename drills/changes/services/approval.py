"""Submitting, reviewing, overriding and cancelling."""

from collections.abc import Collection

import msgspec
from django.db import transaction

from drills.changes.models import Change, Override, Review
from drills.changes.services import gate
from drills.changes.services.authority import approvers_of
from drills.changes.services.documents import current_version
from drills.changes.services.requirements import author_ids, requirements_of
from drills.changes.services.transitions import (
    lock,
    move_to,
    recheck_soon,
    require_plan,
    require_state,
)
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError

Decision = Review.Decision
NOTHING_TO_OVERRIDE = "Nothing that can be overridden blocks this change."
PAST_TENSE = {
    Decision.APPROVE: "Approved",
    Decision.REQUEST_CHANGES: "Requested changes to",
    Decision.REJECT: "Rejected",
    Decision.COMMENT: "Commented on",
    Decision.POST_REVIEW: "Reviewed afterwards",
}


def submit(actor: User, change: Change) -> Change:
    actor.require(Role.OPERATOR)
    with gate.passing(change, "submit", "submit") as (change, readiness):
        move_to(change, "submit")
        summary = f"Submitted version {change.version} for approval"
        record(actor, "change.submitted", change, summary, gate=msgspec.to_builtins(readiness))
        if change.kind == Change.Kind.STANDARD and not requirements_of(change).missing:
            _mark_approved(change, f"Approved in advance by the template '{change.template}'")
        elif change.needs_no_approval:
            _mark_approved(change, f"A rehearsal of {change.rehearses} needs no approval")
    return change


def review(
    actor: User, change: Change, decision: str, comment: str = "", plan_hash: str = ""
) -> Change:
    """`plan_hash` is that of the plan which the reviewer read."""
    actor.require(Role.OPERATOR if decision == Decision.COMMENT else Role.APPROVER)
    if decision != Decision.APPROVE and not comment.strip():
        raise InputError("Write a comment that says why.")
    if decision == Decision.APPROVE:
        require_reviewer(actor, change, decision)
        with gate.passing(change, "approve", "approve") as (change, _):
            _add_review(actor, change, decision, comment, plan_hash)
            if change.state == "submitted" and not requirements_of(change).missing:
                _mark_approved(
                    change, f"Version {change.version} has all the approvals that it needs"
                )
        return change
    with transaction.atomic():
        change = lock(change)
        _add_review(actor, change, decision, comment, plan_hash)
        if decision in (Decision.REQUEST_CHANGES, Decision.REJECT):
            move_to(change, decision)
    return change


def override(
    actor: User,
    change: Change,
    reason: str,
    findings: Collection[str] | None = None,
    plan_hash: str | None = None,
) -> Override:
    """Accept what blocks the change now: the `findings` that the admin read, or else all that can be overridden."""
    actor.require(Role.ADMIN)
    if not reason.strip():
        raise InputError("An override needs a reason.")
    require_plan(change, plan_hash)
    readiness = gate.readiness_of(change)
    overridable = readiness.overridable if readiness else []
    blocking = [check.signature for check in overridable]
    if not blocking:
        raise ConflictError(NOTHING_TO_OVERRIDE)
    if findings is not None and not (findings and set(findings) <= set(blocking)):
        raise ConflictError("The gate's findings have changed. Read them again.")
    accepted = list(findings or blocking)
    keys = [check.key for check in overridable if check.signature in accepted]
    with transaction.atomic():
        granted = Override.objects.create(
            change=change,
            version=current_version(change),
            admin=actor,
            reason=reason,
            findings=accepted,
            keys=keys,
        )
        summary = "\n".join([f"Overrode the gate: {reason}", *accepted])
        record(actor, "change.overridden", change, summary, reason=reason, findings=accepted)
        recheck_soon(pk=change.pk)
    return granted


@transaction.atomic
def cancel(actor: User, change: Change, reason: str) -> Change:
    actor.require(Role.OPERATOR)
    change = lock(change)
    move_to(change, "cancel")
    record(actor, "change.cancelled", change, f"Cancelled it: {reason}")
    return change


def require_reviewer(actor: User, change: Change, decision: str) -> None:
    """For an approval, or a review afterwards. An approval also needs the gate's go."""
    actor.require(Role.APPROVER)
    went_unseen = change.kind == Change.Kind.EMERGENCY or change.has_consents_in_advance
    if decision == Decision.APPROVE:
        require_state(change, "approve")
    elif not (went_unseen and change.state == "review"):
        raise ConflictError(
            "Only an emergency change that has run is reviewed afterwards, or one whose template agreed to its steps."
        )
    if actor.pk in author_ids(change):
        raise ForbiddenError("You wrote or edited this plan, so someone else must review it.")


def _add_review(actor: User, change: Change, decision: str, comment: str, plan_hash: str) -> None:
    if decision in (Decision.APPROVE, Decision.POST_REVIEW):
        require_reviewer(actor, change, decision)
    if plan_hash or decision == Decision.APPROVE:
        require_plan(change, plan_hash)
    if decision == Decision.APPROVE and actor in approvers_of(change):
        # A repeat adds nothing.
        return
    version = current_version(change)
    Review.objects.create(
        change=change, version=version, reviewer=actor, decision=decision, comment=comment
    )
    summary = f"{PAST_TENSE[Decision(decision)]} {version}" + (f": {comment}" if comment else "")
    record(
        actor, "change.reviewed", change, summary, decision=decision, plan_hash=version.plan_hash
    )


def _mark_approved(change: Change, summary: str) -> None:
    move_to(change, "approve", rechecked_answer="", recheck_asked_at=None, rechecked_at=clock.now())
    record(None, "change.approved", change, summary, plan_hash=change.plan_hash)
