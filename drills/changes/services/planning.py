"""Saving a plan, as a new change or as a new version."""

import copy
from datetime import timedelta
from typing import Any

from django.db import transaction

from drills.changes.models import Change, PlanVersion
from drills.changes.models.plans import PLAN_FIELDS
from drills.changes.services.documents import differences, hash_of, plan_document
from drills.changes.services.modelling import work_out
from drills.changes.services.transitions import lock, require_state
from drills.runbooks.services.connectors import load_driver
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core.targets import as_patterns

WRITABLE_FIELDS = [*PLAN_FIELDS, "related_to", "external_id"]


def create_change(actor: User, values: dict[str, Any], *, wait: bool = True, **fixed: Any) -> Change:
    """`values` has the fabric and any of the writable fields. An incomplete plan can be saved.

    Without `wait`, this and `edit_change` raise StillPlanningError until a worker has planned the waves.
    """
    actor.require(Role.OPERATOR)
    change = Change(fabric=values["fabric"], author=actor, **fixed)
    _apply(change, values, wait=wait)
    with transaction.atomic():
        _store_version(actor, change)
        record(actor, "change.created", change, f"Planned '{change.title}'", plan_hash=change.plan_hash)
    return change


def edit_change(
    actor: User, change: Change, values: dict[str, Any], *, version: int | None = None, wait: bool = True
) -> Change:
    """Any difference voids the approvals. With no values, it plans again for the fabric as it is now."""
    actor.require(Role.OPERATOR)
    if values.get("fabric", change.fabric) != change.fabric:
        raise InputError("A change cannot move to another fabric.")
    if values.keys() == {"external_id"}:
        return link_ticket(actor, change, values["external_id"])
    require_state(change, "edit")
    require_version(change, version)
    edited = copy.copy(change)
    _apply(edited, values, wait=wait)
    with transaction.atomic():
        stored = lock(change)
        require_state(stored, "edit")
        require_version(stored, change.version)
        if hash_of(plan_document(edited)) == stored.plan_hash:
            fields = [*WRITABLE_FIELDS, "waves", "steps", "scope_kind", "revision", "prediction", "risk"]
            edited.state = stored.state
            edited.save(update_fields=fields)
            record(actor, "change.replanned", edited, "Saved it; the plan is the same", ticket=edited.external_id)
            return edited
        edited.state = "draft"
        old, new = edited.versions.get(number=stored.version), _store_version(actor, edited)
        changed = ", ".join(difference.field.replace("_", " ") for difference in differences(old, new))
        voids = " Earlier approvals are void." if old.reviews.filter(decision="approve").exists() else ""
        record(actor, "change.edited", edited, f"Saved {new}: {changed}.{voids}", plan_hash=edited.plan_hash)
    return edited


def require_version(change: Change, version: int | None) -> None:
    if version not in (None, change.version):
        raise ConflictError(f"Someone has saved version {change.version} meanwhile. Look at it before you edit.")


@transaction.atomic
def link_ticket(actor: User, change: Change, external_id: str) -> Change:
    """The ticket is no part of the plan, so this voids nothing."""
    actor.require(Role.OPERATOR)
    change.external_id = external_id
    change.save(update_fields=["external_id"])
    record(actor, "change.linked", change, f"Set the ticket to '{external_id}'", ticket=external_id)
    return change


def default_window(hours: float = 4) -> dict[str, Any]:
    start = clock.now().replace(second=0, microsecond=0)
    return {"window_start": start, "window_end": start + timedelta(hours=hours)}


def copy_values(change: Change, *, only_rest: bool = False) -> dict[str, Any]:
    """What a new plan starts from, to repeat this one or to do the targets that it left."""
    values = {name: getattr(change, name) for name in PLAN_FIELDS}
    if only_rest:
        values["targets"] = as_patterns(change.scope[change.targets_done :])
    return {**values, **default_window(), "kind": Change.Kind.NORMAL}


def _store_version(actor: User, change: Change) -> PlanVersion:
    document = plan_document(change)
    change.version += 1
    change.plan_hash = hash_of(document)
    change.save()
    return PlanVersion.objects.create(
        change=change, number=change.version, document=document, plan_hash=change.plan_hash, author=actor
    )


def _apply(change: Change, values: dict[str, Any], *, wait: bool) -> None:
    for name in values.keys() & WRITABLE_FIELDS:
        value = values[name]
        setattr(change, name, value.replace("\r\n", "\n") if isinstance(value, str) else value)
    if change.abort_below is None and (rule := change.definition.abort):
        change.abort_below, change.abort_after_s = rule.share, rule.after_s
    change.revision = change.fabric.revision
    change.full_clean()
    _check_references(change)
    work_out(change, wait=wait)


def _check_references(change: Change) -> None:
    for connector in filter(None, (change.driver, change.cordon_driver)):
        load_driver(connector)
    if change.kind == Change.Kind.STANDARD and change.template is None:
        raise InputError("A standard change is raised from an approved template.")
    if change.baseline and change.baseline.fabric_id != change.fabric_id:
        raise InputError("That baseline is of another fabric.")
    if change.related_to and change.related_to.fabric_id != change.fabric_id:
        raise InputError("The related change is on another fabric.")
