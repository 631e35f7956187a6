"""What a page may offer. Each answer comes from the check that the service itself makes."""

from collections.abc import Callable
from typing import ParamSpec

from drills.changes.core.next_step import Offers
from drills.changes.core.readiness import Readiness
from drills.changes.models import Change, Review, Template
from drills.changes.services import approval, gate, planning, readings, running, standard
from drills.changes.services.requirements import Requirements
from drills.changes.services.transitions import require_state
from fabricops.accounts.models import User
from fabricops.common.errors import FabricOpsError

Arguments = ParamSpec("Arguments")
Decision = Review.Decision


def offers_to(
    user: User,
    change: Change,
    readiness: Readiness | None,
    requirements: Requirements,
    *,
    may_consent: bool,
    wait: bool,
) -> Offers:
    """`readiness` is the gate's answer to the change's next move."""

    def may_be_approved() -> bool:
        if readiness and readiness.stage == "approve":
            return readiness.answer == "go"
        return gate.evaluate(change, "approve", wait=wait).answer == "go"

    if not user.can_operate:
        return Offers(consent=may_consent)
    is_reviewer = _passes(approval.require_reviewer, user, change, Decision.APPROVE)
    return Offers(
        edit=_passes(planning.require_editable, change),
        cancel=_passes(require_state, change, "cancel"),
        approve=is_reviewer and _approval_counts(user, change, requirements) and may_be_approved(),
        send_back=is_reviewer,
        consent=may_consent,
        review_afterwards=_passes(approval.require_reviewer, user, change, Decision.POST_REVIEW),
        capture=readings.open_moment(change) == "after" and bool(readings.unproved(change)),
        close=_passes(running.require_closable, change),
    )


def may_vote(user: User, template: Template, requirements: Requirements) -> bool:
    is_repeat = user in requirements.approvers and bool(requirements.missing)
    return not is_repeat and _passes(standard.require_voter, user, template)


def _approval_counts(user: User, change: Change, requirements: Requirements) -> bool:
    if requirements.mismatch:
        return False
    if requirements.missing:
        return user not in requirements.approvers
    # A lower policy, or an approver's return, has left nothing missing. A press puts it to the gate again.
    return change.state == "submitted"


def _passes(
    check: Callable[Arguments, None], *arguments: Arguments.args, **named: Arguments.kwargs
) -> bool:
    try:
        check(*arguments, **named)
    except FabricOpsError:
        return False
    return True
