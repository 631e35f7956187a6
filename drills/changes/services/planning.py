"""Saving a plan: as a new change, a new version, or a rehearsal on the simulator."""

import copy
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction

from drills.changes.core.states import EDITABLE
from drills.changes.models import Change, PlanVersion
from drills.changes.models.plans import PLAN_FIELDS
from drills.changes.models.tuning import SETTINGS
from drills.changes.services import approval, filling, firmware, gate, running
from drills.changes.services.documents import differences, hash_of, owner_names, plan_document
from drills.changes.services.modelling import work_out
from drills.changes.services.planned import waves_now
from drills.changes.services.throughput import with_throughput
from drills.changes.services.transitions import lock, recheck_soon, require_state
from drills.runbooks.core.definition import checked_arguments
from drills.runbooks.services.connectors import load_driver, require_bound
from drills.telemetry.models import Source
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from topology.core.globs import as_patterns
from topology.services.fabrics import require_in_use
from topology.services.state import state_of

WRITABLE_FIELDS = [*PLAN_FIELDS, "related_to", "external_id"]
WRITABLE_COLUMNS = [name for name in WRITABLE_FIELDS if name not in SETTINGS]

# Inside the transaction that stores it.
CHANGE_CREATED: Hook[[Change], None] = Hook()
# Each gives the key of the change's confirmed ticket, or nothing.
CONFIRMED_TICKETS: Hook[[Change], str] = Hook()

# They fit the real fabric's monitoring, and a rehearsal reads none of that.
OF_THE_REAL_FABRIC = (
    *("source", "query", "freshness_query", "signals", "baseline", "cordon_driver"),
    *("step_s", "stale_after_s", "baseline_s", "observe_s", "settle_timeout_s", "hold_s"),
    *("min_samples", "abort_after_s"),
)


# Saving a plan, as a new change or as a new version.


def create_change(
    actor: User, values: dict[str, Any], *, wait: bool = True, **fixed: Any
) -> Change:
    """`values` has the fabric and any of the writable fields. An incomplete plan can be saved.

    Without `wait`, this and `edit_change` raise StillPlanningError until a worker has planned the waves.
    """
    actor.require(Role.OPERATOR)
    require_in_use(values["fabric"])
    change = unsaved_change(actor, values, wait=wait, **fixed)
    with transaction.atomic():
        _store_version(actor, change)
        record(
            actor, "change.created", change, f"Planned '{change.title}'", plan_hash=change.plan_hash
        )
        CHANGE_CREATED.call(change)
    return change


def unsaved_change(
    actor: User, values: dict[str, Any], *, wait: bool = True, **fixed: Any
) -> Change:
    """What `create_change` would store, with its waves and its risk."""
    change = Change(fabric=values["fabric"], author=actor, **fixed)
    values = filling.with_soak(values)
    if filling.needs_filling(values):
        _apply(change, filling.filled_in(actor, values), wait=wait)
        filling.fill_from_waves(change, given=values.keys())
    else:
        _apply(change, values, wait=wait)
    return change


def edit_change(
    actor: User,
    change: Change,
    values: dict[str, Any],
    *,
    version: int | None = None,
    wait: bool = True,
) -> Change:
    """Any difference voids the approvals. With no values, it plans again for the fabric as it is now."""
    actor.require(Role.OPERATOR)
    if values.get("fabric", change.fabric) != change.fabric:
        raise InputError("A change cannot move to another fabric.")
    if values.keys() == {"external_id"}:
        return link_ticket(actor, change, values["external_id"])
    require_editable(change)
    require_version(change, version)
    edited = copy.copy(change)
    # Targets that nobody has touched still mean the same devices, whatever those are called now.
    if (
        values.get("targets", change.targets) == change.targets
        and (scope := scope_now(change)) != change.scope
    ):
        values = {**values, "targets": as_patterns(scope)}
        values.setdefault("fixed_waves", fixed_waves_now(change))
    elif values.get("targets", change.targets) != change.targets:
        values = {"fixed_waves": [], **values}
    _apply(edited, values, wait=wait)
    with transaction.atomic():
        stored = lock(change)
        require_editable(stored)
        require_version(stored, change.version)
        edited.external_id = values.get("external_id", stored.external_id)
        _require_same_ticket(stored, edited.external_id)
        if hash_of(plan_document(edited)) == stored.plan_hash:
            fields = [
                *WRITABLE_COLUMNS,
                "waves",
                "steps",
                "scope_kind",
                "revision",
                "prediction",
                "risk",
            ]
            fields.append("versions_before")
            edited.state = stored.state
            edited.save(update_fields=fields)
            record(
                actor,
                "change.replanned",
                edited,
                "Saved it; the plan is the same",
                ticket=edited.external_id,
            )
            recheck_soon(pk=edited.pk)
            return edited
        edited.state = "draft"
        old, new = edited.versions.get(number=stored.version), _store_version(actor, edited)
        changed = ", ".join(
            difference.field.replace("_", " ") for difference in differences(old, new)
        )
        voids = (
            " Earlier approvals are void."
            if old.reviews.filter(decision="approve").exists()
            else ""
        )
        record(
            actor,
            "change.edited",
            edited,
            f"Saved {new}: {changed}.{voids}",
            plan_hash=edited.plan_hash,
        )
    return edited


def read_versions(actor: User, change: Change) -> Change:
    """Asks the plan's connector what each target runs, and plans again by that."""
    actor.require(Role.OPERATOR)
    require_editable(change)
    informed = copy.copy(change)
    informed.versions_before = firmware.ask_connector(change)
    return edit_change(actor, informed, {})


def require_editable(change: Change) -> None:
    require_state(change, "edit")
    if change.waves_before:
        raise ConflictError(
            "Some of its waves are done, so its plan stays. Cancel it, and choose Plan the rest."
        )


def require_version(change: Change, version: int | None) -> None:
    if version not in (None, change.version):
        raise ConflictError(
            f"Someone has saved version {change.version} meanwhile. Look at it before you edit."
        )


@transaction.atomic
def link_ticket(actor: User, change: Change, external_id: str) -> Change:
    """The ticket is no part of the plan, so this voids nothing."""
    actor.require(Role.OPERATOR)
    _require_same_ticket(Change.objects.only("external_id").get(pk=change.pk), external_id)
    change.external_id = external_id
    change.save(update_fields=["external_id"])
    record(actor, "change.linked", change, f"Set the ticket to '{external_id}'", ticket=external_id)
    return change


def confirmed_ticket(change: Change) -> str:
    """The key of the ticket that is kept in step with it; empty if there is none."""
    return next(filter(None, CONFIRMED_TICKETS.call(change)), "")


def _require_same_ticket(stored: Change, external_id: str) -> None:
    key = confirmed_ticket(stored)
    if key and external_id not in (stored.external_id, key):
        raise ConflictError(
            f"{key} is confirmed as the ticket of {stored}. Unlink it before you name another."
        )


def default_window(hours: float = 4) -> dict[str, Any]:
    start = clock.now().replace(second=0, microsecond=0)
    return {"window_start": start, "window_end": start + timedelta(hours=hours)}


def copy_values(change: Change, *, only_rest: bool = False) -> dict[str, Any]:
    """What a new plan starts from, to repeat this one or to do the targets that it left."""
    values = {name: getattr(change, name) for name in PLAN_FIELDS}
    scope = scope_now(change)
    if only_rest or scope != change.scope:
        values["targets"] = as_patterns(scope[change.targets_done if only_rest else 0 :])
        values["fixed_waves"] = [] if only_rest else fixed_waves_now(change)
    return {**values, **default_window(), "pauses": [], "kind": Change.Kind.NORMAL}


def fixed_waves_now(change: Change) -> list[list[str]]:
    waves = waves_now(change, state_of(change.fabric)) if change.fixed_waves else []
    return [as_patterns(wave.subjects) for wave in waves]


def scope_now(change: Change) -> list[str]:
    return [name for wave in waves_now(change, state_of(change.fabric)) for name in wave.subjects]


def _store_version(actor: User, change: Change) -> PlanVersion:
    change.owner_names = owner_names(change)
    document = plan_document(change)
    change.version += 1
    change.plan_hash = hash_of(document)
    change.save()
    return PlanVersion.objects.create(
        change=change,
        number=change.version,
        document=document,
        plan_hash=change.plan_hash,
        author=actor,
    )


def changes_reading(source: Source) -> list[str]:
    return [
        str(change)
        for change in Change.objects.filter(source=source, state__in=[*EDITABLE, "running"]).only(
            "pk"
        )
    ]


def _apply(change: Change, values: dict[str, Any], *, wait: bool) -> None:
    is_real = values.get("driver", change.driver) != Change.Driver.SIMULATOR
    # A template has fixed what its changes read.
    if is_real and change.pk is None and change.template is None:
        values = with_throughput(change.fabric, values)
    for name in values.keys() & WRITABLE_FIELDS:
        value = values[name]
        setattr(change, name, value.replace("\r\n", "\n") if isinstance(value, str) else value)
    if change.abort_below is None and (rule := change.definition.abort):
        change.abort_below, change.abort_after_s = rule.share, rule.after_s
    change.revision = change.fabric.revision
    change.arguments = change.arguments or {}
    change.target_version = change.target_version.strip()
    change.full_clean()
    change.arguments = checked_arguments(change.definition.arguments, change.arguments)
    _check_references(change)
    work_out(change, wait=wait)


def _check_references(change: Change) -> None:
    for connector in filter(None, (change.driver, change.cordon_driver)):
        require_bound(connector, change.fabric)
        load_driver(connector)
    if change.kind == Change.Kind.STANDARD and change.template is None:
        raise InputError("A standard change is raised from an approved template.")
    if change.baseline and change.baseline.fabric_id != change.fabric_id:
        raise InputError("That baseline is of another fabric.")
    for used in (change.source, change.baseline):
        if used:
            used.require_in_use()
    if change.related_to and change.related_to.fabric_id != change.fabric_id:
        raise InputError("The related change is on another fabric.")


# Trying a real plan on the simulator.


def rehearse(actor: User, change: Change, *, wait: bool = True) -> Change:
    """A simulated copy, started now. If the gate does not say go it waits, and its page says why."""
    if change.simulated:
        raise ConflictError(f"The plan of {change} is a rehearsal already.")
    values = {
        name: value for name, value in copy_values(change).items() if name not in OF_THE_REAL_FABRIC
    }
    if change.target_version:
        # It reads no version, and must skip the same switches as the real plan.
        values |= {"target_version": "", "targets": as_patterns(scope_now(change))}
        values["fixed_waves"] = fixed_waves_now(change)
    rule = change.definition.abort
    if rule:
        values["abort_after_s"] = rule.after_s
    values |= {
        "fabric": change.fabric,
        "driver": Change.Driver.SIMULATOR,
        "title": f"Rehearsal: {change.title}"[:200],
    }
    rehearsal = create_change(actor, values, wait=wait, purpose=change.purpose, rehearses=change)
    with suppress(gate.GateError):
        running.start(actor, approval.submit(actor, rehearsal))
    return Change.objects.get(pk=rehearsal.pk)
