"""Standard changes: a method is approved once, then raised with a target and a time."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from drills.changes.models import ApprovalPolicy, Change, Template
from drills.changes.models.plans import METHOD_FIELDS
from drills.changes.services import approval, gate
from drills.changes.services.documents import document_of
from drills.changes.services.gate.paperwork import checks as paperwork_checks
from drills.changes.services.planning import create_change
from drills.changes.services.requirements import Requirements, author_ids, owning_teams, shortfall
from drills.runbooks.services.runbooks import find_runbook
from drills.telemetry.models import Provenance, Source
from fabricops.accounts.models import Role, Team, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError

WINDOW_MARGIN_MINUTES = 60


@transaction.atomic
def propose_template(actor: User, change: Change, values: dict[str, Any]) -> Template:
    """Make a template of a complete change's method."""
    actor.require(Role.OPERATOR)
    if change.is_drill:
        raise InputError("A drill cannot be a standard change.")
    if flaws := [check.reason for check in paperwork_checks(change, "submit") if check.blocks]:
        raise ConflictError(f"The plan of {change} cannot be a template. {' '.join(flaws)}")
    if not values.get("allowed_targets"):
        raise InputError("Say which targets the template may be used on.")
    template = save_audited(actor, Template(fabric=change.fabric, method=document_of(change, METHOD_FIELDS)), values)
    template.authors.set({actor.pk, *author_ids(change)})
    template.teams.set(owning_teams(change))
    return template


def template_requirements(template: Template) -> Requirements:
    """It needs what a change of its greatest risk would."""
    owners: list[Team] = list(template.teams.all())
    return shortfall(ApprovalPolicy.for_risk(template.max_risk), list(template.approvers.all()), owners)


@transaction.atomic
def approve_template(actor: User, template: Template) -> Template:
    actor.require(Role.APPROVER)
    template = Template.objects.select_for_update().get(pk=template.pk)
    if template.authors.contains(actor):
        raise ForbiddenError("You wrote this template or its plan, so someone else must approve it.")
    if template.state != "submitted":
        raise ConflictError(f"This template is already {template.state}.")
    template.approvers.add(actor)
    if not template_requirements(template).missing:
        template.approved_at = clock.now()
        template.save(update_fields=["approved_at"])
    record(actor, "template.approved", template, f"Approved the template '{template}'", state=template.state)
    return template


@transaction.atomic
def retire_template(actor: User, template: Template) -> Template:
    """Its changes that have not started lose their approval."""
    actor.require(Role.APPROVER)
    if Template.objects.filter(pk=template.pk, retired_at=None).update(retired_at=clock.now()):
        record(actor, "template.retired", template, f"Retired the template '{template}'")
    template.refresh_from_db()
    return template


def raise_standard(
    actor: User, template: Template, targets: list[str], window_start: datetime | None = None, external_id: str = ""
) -> Change:
    """Approved at once if the gate says go. Otherwise it stays a draft, whose readiness says why."""
    if template.state != "approved":
        raise ConflictError(f"The template '{template}' is {template.state}, not approved.")
    if not targets:
        raise InputError("Name a target.")
    method = dict(template.method)
    if "source" in method:
        method["source"] = Source.objects.get(pk=method["source"]["id"])
    if "runbook" in method:
        method["runbook"] = find_runbook(method["runbook"])
    start = window_start or clock.now().replace(second=0, microsecond=0)
    minutes = template.max_targets * method["minutes_per_device"] + method["rollback_minutes"] + WINDOW_MARGIN_MINUTES
    is_watched = "source" in method or template.simulated
    real_baselines = template.fabric.baselines.exclude(series__provenance=Provenance.SIMULATED)
    values = {
        **method,
        "fabric": template.fabric,
        "title": f"{template}: {', '.join(targets)}"[:200],
        "kind": Change.Kind.STANDARD,
        "targets": targets,
        "external_id": external_id,
        "window_start": start,
        "window_end": start + timedelta(minutes=minutes),
        "rollback_owner": actor,
        "decision_owner": actor,
        "baseline": None if is_watched else real_baselines.order_by("taken_at").last(),
    }
    change = create_change(actor, values, template=template)
    try:
        return approval.submit(actor, change)
    except gate.GateError:
        return change
