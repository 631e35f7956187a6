"""Standard changes: a method is approved once, then raised with a target and a time."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from drills.changes.models import Change, Template
from drills.changes.models.plans import METHOD_FIELDS
from drills.changes.services import approval, gate
from drills.changes.services.authority import voters_of
from drills.changes.services.documents import document_of
from drills.changes.services.filling import WINDOW_MARGIN_MINUTES
from drills.changes.services.gate.approvals import plan_checks
from drills.changes.services.planning import create_change
from drills.changes.services.requirements import (
    author_ids,
    owning_teams,
    template_requirements,
    template_state,
)
from drills.changes.services.transitions import recheck_soon
from drills.runbooks.services.runbooks import find_runbook
from drills.telemetry.models import Source
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from topology.services.state import state_of


@transaction.atomic
def propose_template(actor: User, change: Change, values: dict[str, Any]) -> Template:
    """Make a template of a complete change's method."""
    actor.require(Role.OPERATOR)
    if change.is_drill:
        raise InputError("A drill cannot be a standard change.")
    checks = plan_checks(change, "submit", state_of(change.fabric))
    flaws = [check.reason for check in checks if check.blocks]
    if flaws:
        raise ConflictError(f"The plan of {change} cannot be a template. {' '.join(flaws)}")
    if not values.get("allowed_targets"):
        raise InputError("Say which targets the template may be used on.")
    template = save_audited(
        actor, Template(fabric=change.fabric, method=document_of(change, METHOD_FIELDS)), values
    )
    template.authors.set({actor.pk, *author_ids(change)})
    template.teams.set(owning_teams(change))
    return template


def require_voter(actor: User, template: Template) -> None:
    actor.require(Role.APPROVER)
    if template.authors.contains(actor):
        raise ForbiddenError(
            "You wrote this template or its plan, so someone else must approve it."
        )
    state = template_state(template)
    if state not in ("submitted", "lapsed"):
        raise ConflictError(f"This template is already {state}.")


@transaction.atomic
def approve_template(actor: User, template: Template) -> Template:
    actor.require(Role.APPROVER)
    template = Template.objects.select_for_update().get(pk=template.pk)
    require_voter(actor, template)
    is_repeat = actor in voters_of(template)
    template.approvers.add(actor)
    template.vote_times[str(actor.pk)] = clock.now().isoformat()
    template.save(update_fields=["vote_times"])
    if not template_requirements(template).missing:
        template.approved_at = clock.now()
        template.save(update_fields=["approved_at"])
    elif is_repeat:
        return template
    summary = f"Approved the template '{template}'"
    record(actor, "template.approved", template, summary, state=template_state(template))
    recheck_soon(fabric=template.fabric_id)
    return template


@transaction.atomic
def retire_template(actor: User, template: Template) -> Template:
    """Its changes that have not started lose their approval."""
    actor.require(Role.APPROVER)
    if Template.objects.filter(pk=template.pk, retired_at=None).update(retired_at=clock.now()):
        record(actor, "template.retired", template, f"Retired the template '{template}'")
        recheck_soon(fabric=template.fabric_id)
    template.refresh_from_db()
    return template


def raise_standard(
    actor: User,
    template: Template,
    targets: list[str],
    window_start: datetime | None = None,
    external_id: str = "",
    duration: timedelta | None = None,
) -> Change:
    """Approved at once unless an owning team has yet to approve. If the gate does not say go, it stays a draft."""
    state = template_state(template)
    if state != "approved":
        raise ConflictError(f"The template '{template}' is {state}, not approved.")
    if not targets:
        raise InputError("Name a target.")
    values = {
        **values_of_use(actor, template, targets, window_start, duration),
        "external_id": external_id,
    }
    change = create_change(actor, values, template=template)
    try:
        return approval.submit(actor, change)
    except gate.GateError:
        return change


def values_of_use(
    actor: User,
    template: Template,
    targets: list[str],
    window_start: datetime | None = None,
    duration: timedelta | None = None,
) -> dict[str, Any]:
    """The plan of one use of the template. Without a `duration`, its window fits the work."""
    method = dict(template.method)
    if "source" in method:
        method["source"] = Source.objects.get(pk=method["source"]["id"])
    if "runbook" in method:
        method["runbook"] = find_runbook(method["runbook"])
    start = window_start or clock.now().replace(second=0, microsecond=0)
    minutes = (
        template.max_targets * method["minutes_per_device"]
        + method["rollback_minutes"]
        + WINDOW_MARGIN_MINUTES
    )
    return {
        **method,
        "fabric": template.fabric,
        "title": f"{template}: {', '.join(targets)}"[:200],
        "kind": Change.Kind.STANDARD,
        "targets": targets,
        "window_start": start,
        "window_end": start + (duration or timedelta(minutes=minutes)),
        "rollback_owner": actor,
        "decision_owner": actor,
    }
