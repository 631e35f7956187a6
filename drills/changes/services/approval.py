"""Submitting, reviewing, overriding and cancelling."""

from collections.abc import Collection

import msgspec
from django.db import transaction

from drills.changes.models import Change, Override, Review
from drills.changes.services import gate
from drills.changes.services.documents import current_version
from drills.changes.services.requirements import author_ids, requirements_of
from drills.changes.services.transitions import lock, move_to
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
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
        if change.kind == Change.Kind.STANDARD:
            _mark_approved(change, f"Approved in advance by the template '{change.template}'")
    return change


def review(actor: User, change: Change, decision: str, comment: str = "", plan_hash: str = "") -> Change:
    """`plan_hash` is that of the plan which the reviewer read."""
    actor.require(Role.OPERATOR if decision == Decision.COMMENT else Role.APPROVER)
    if decision != Decision.APPROVE and not comment.strip():
        raise InputError("Write a comment that says why.")
    if decision == Decision.APPROVE:
        _require_stranger(actor, change)
        with gate.passing(change, "approve", "approve") as (change, _):
            _add_review(actor, change, decision, comment, plan_hash)
            if change.state == "submitted" and not requirements_of(change).missing:
                _mark_approved(change, f"Version {change.version} has all the approvals that it needs")
        return change
    with transaction.atomic():
        change = lock(change)
        if decision == Decision.POST_REVIEW and (change.kind, change.state) != (Change.Kind.EMERGENCY, "review"):
            raise ConflictError("Only an emergency change that has run is reviewed afterwards.")
        _add_review(actor, change, decision, comment, plan_hash)
        if decision in (Decision.REQUEST_CHANGES, Decision.REJECT):
            move_to(change, decision)
    return change


def override(actor: User, change: Change, reason: str, findings: Collection[str] | None = None) -> Override:
    """Accept what blocks the change now: the `findings` that the admin read, or else all that can be overridden."""
    actor.require(Role.ADMIN)
    if not reason.strip():
        raise InputError("An override needs a reason.")
    readiness = gate.readiness_of(change)
    blocking = [check.signature for check in readiness.overridable] if readiness else []
    if not blocking:
        raise ConflictError(NOTHING_TO_OVERRIDE)
    if findings is not None and not (findings and set(findings) <= set(blocking)):
        raise ConflictError("The gate's findings have changed. Read them again.")
    accepted = list(findings or blocking)
    with transaction.atomic():
        granted = Override.objects.create(
            change=change, version=current_version(change), admin=actor, reason=reason, findings=accepted
        )
        summary = "\n".join([f"Overrode the gate: {reason}", *accepted])
        record(actor, "change.overridden", change, summary, reason=reason, findings=accepted)
    return granted


@transaction.atomic
def cancel(actor: User, change: Change, reason: str) -> Change:
    actor.require(Role.OPERATOR)
    change = lock(change)
    move_to(change, "cancel")
    record(actor, "change.cancelled", change, f"Cancelled it: {reason}")
    return change


def _require_stranger(actor: User, change: Change) -> None:
    if actor.pk in author_ids(change):
        raise ForbiddenError("You wrote or edited this plan, so someone else must review it.")


def _add_review(actor: User, change: Change, decision: str, comment: str, plan_hash: str) -> None:
    if decision in (Decision.APPROVE, Decision.POST_REVIEW):
        _require_stranger(actor, change)
    if plan_hash != change.plan_hash and (plan_hash or decision == Decision.APPROVE):
        raise ConflictError(
            f"The plan's hash is not the one that you sent: it is now at version {change.version}. Read it again."
        )
    version = current_version(change)
    Review.objects.create(change=change, version=version, reviewer=actor, decision=decision, comment=comment)
    summary = f"{PAST_TENSE[Decision(decision)]} {version}" + (f": {comment}" if comment else "")
    record(actor, "change.reviewed", change, summary, decision=decision, plan_hash=version.plan_hash)


def _mark_approved(change: Change, summary: str) -> None:
    move_to(change, "approve", rechecked_answer="")
    record(None, "change.approved", change, summary, plan_hash=change.plan_hash)
