"""Approval policies, the ownership map, freezes and windows: what admins and approvers configure."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from drills.changes.core.patterns import unmatched_patterns
from drills.changes.models import ApprovalPolicy, Ownership, Period, Template
from drills.changes.services.transitions import recheck_soon
from fabricops.accounts.models import Role, User
from fabricops.audit.services import delete_audited, save_audited
from topology.core import refs
from topology.models import Fabric
from topology.services.state import state_of


@transaction.atomic
def save_rule(
    actor: User, rule: ApprovalPolicy | Ownership | Period, values: dict[str, Any]
) -> Any:
    actor.require(Role.ADMIN)
    rule = save_audited(actor, rule, values)
    recheck_soon()
    return rule


@transaction.atomic
def delete_rule(actor: User, rule: Ownership | Period) -> None:
    actor.require(Role.ADMIN)
    delete_audited(actor, rule)
    recheck_soon()


def all_fabrics() -> list[Fabric]:
    """For `unmatched_in_ownership`, read once for a whole list."""
    return list(Fabric.objects.select_related("working_revision"))


def unmatched_in_ownership(ownership: Ownership, fabrics: Sequence[Fabric]) -> list[str]:
    """Only a warning: the parts may be yet to come."""
    engines = [state_of(each).engine for each in fabrics if ownership.fabric_id in (None, each.pk)]
    return unmatched_patterns(ownership.patterns, engines)


def unmatched_in_template(template: Template) -> list[str]:
    patterns = template.allowed_targets
    if refs.LINK in patterns:
        # Until its optics are recorded, a fabric's links stand for them.
        patterns = [pattern for pattern in patterns if pattern != "optic"]
    return unmatched_patterns(patterns, [state_of(template.fabric).engine])
