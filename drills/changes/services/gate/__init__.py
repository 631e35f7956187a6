"""The gate: may this change go, given what is broken, what else is approved and which jobs run?"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction

from drills.changes.core.readiness import Check, Key, Readiness, Stage, conclude
from drills.changes.models import Change
from drills.changes.services import draining
from drills.changes.services.authority import standing
from drills.changes.services.gate import (
    approvals,
    capacity,
    execution,
    health,
    neighbours,
    queries,
    steps,
    timing,
)
from drills.changes.services.transitions import lock, require_plan, require_state
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from topology.services.state import FabricState, state_of

STAGE_BY_STATE: dict[str, Stage] = {"submitted": "approve", "approved": "start", "running": "wave"}

# Checks that a higher app adds.
GATE_CHECKS: Hook[[Change, Stage], Iterable[Check]] = Hook()
# Given an approved change, outside any transaction, to read afresh what the gate needs.
BEFORE_START: Hook[[Change], None] = Hook()


class GateError(ConflictError):
    def __init__(self, readiness: Readiness) -> None:
        super().__init__(readiness.explain())
        self.code = readiness.answer


def evaluate(
    change: Change,
    stage: Stage,
    wave: int | None = None,
    *,
    wait: bool = True,
    live: Iterable[Check] = (),
) -> Readiness:
    """Every wave that is still to come is judged, unless `wave` names one.

    Without `wait`, what is slow to work out is left to a worker, and is unknown until then.
    `live` are checks that were made beforehand, because they call other services.
    """
    if wave is not None and not 1 <= wave <= len(change.waves):
        raise InputError(f"There is no wave {wave}: {change} has {len(change.waves)}.")
    state = state_of(change.fabric)
    checks = [
        *approvals.plan_checks(change, stage, state),
        *approvals.risk_checks(change, stage, state, wait=wait),
        *steps.checks(change, state, wave),
        *timing.plan_checks(change, stage),
        *draining.checks(change, state),
        *health.plan_checks(change),
        *queries.plan_checks(change),
        *live,
        *execution.plan_checks(change),
        *GATE_CHECKS.gather(change, stage),
        *_fabric_checks(change, stage, state, wave, wait=wait),
    ]
    return conclude(stage, checks, _overridden(change))


def evaluate_rest(change: Change) -> Readiness:
    """What the fabric says to every wave that a running change has not finished. Their hosts need not be empty yet."""
    checks = _fabric_checks(change, "cordon", state_of(change.fabric), None, wait=False)
    return conclude("cordon", checks, _overridden(change))


def _overridden(change: Change) -> set[Key]:
    overrides = standing(
        change.overrides.select_related("admin", "version").defer("version__document")
    )
    return {tuple(key) for override in overrides for key in override.keys}


def evaluate_unplanned(change: Change, state: FabricState, *, wait: bool) -> Readiness:
    """For a change that is not saved and has no paperwork: may its one wave go at this moment?"""
    return conclude("wave", _fabric_checks(change, "wave", state, None, wait=wait), overridden=())


def _fabric_checks(
    change: Change, stage: Stage, state: FabricState, wave: int | None, *, wait: bool
) -> list[Check]:
    """Those that ask about the fabric, and not about the plan."""
    others = neighbours.Neighbours(change, stage, state)
    return [
        *approvals.restore_checks(change, stage),
        *timing.fabric_checks(change, stage, state),
        *execution.fabric_checks(change, stage),
        *health.budget_checks(change, stage),
        *neighbours.checks(change, stage, state, others, wait=wait),
        *capacity.checks(change, stage, state, others, wave, wait=wait),
        *capacity.load_checks(change, stage, state, others, wave),
    ]


def readiness_of(change: Change, *, wait: bool = True) -> Readiness | None:
    """The gate's answer to the change's next move; None where it has none."""
    if change.state == "running":
        number = change.waves_done + 1
        return evaluate(change, "wave", number, wait=wait) if number <= len(change.waves) else None
    return (
        evaluate(change, STAGE_BY_STATE.get(change.state, "submit"), wait=wait)
        if change.is_editable
        else None
    )


def find_change(name: str) -> Change:
    """By its number, or its ticket's ID."""
    found = list(Change.objects.filter(external_id=name)) if name else []
    if name.isdecimal() and len(name) < 18:
        found += Change.objects.filter(pk=name).exclude(external_id=name)
    if len(found) != 1:
        raise InputError(f"{len(found) or 'no'} changes have the number or ticket '{name}'.")
    return found[0]


def may_go_now(change: Change, wave: int | None = None) -> Readiness:
    """For pipelines: whatever the change's state, may its work be done at this moment?"""
    if change.needs_no_approval:
        reason = f"This only rehearses {change.rehearses}, and nobody has approved it."
        return conclude(
            "start", [Check("approval", "no-go", reason, "Ask about that change.", False)], ()
        )
    _read_afresh(change)
    live = queries.checks(change, "start") if change.state == "approved" else []
    return evaluate(
        change, "wave" if change.state == "running" or wave else "start", wave, live=live
    )


@contextmanager
def passing(change: Change, move: str, stage: Stage) -> Iterator[tuple[Change, Readiness]]:
    """A transaction in which the gate says go, and no rival on the fabric can pass it."""
    require_state(change, move)
    # The costly part is remembered by its inputs, so under the lock it is computed only if those have just changed.
    evaluate(change, stage)
    if stage == "start":
        _read_afresh(change)
    live = queries.checks(change, stage) if stage in ("submit", "start") else []
    with transaction.atomic():
        locked = lock(change)
        require_state(locked, move)
        require_plan(locked, change.plan_hash)
        readiness = evaluate(locked, stage, live=live)
        if readiness.answer != "go":
            raise GateError(readiness)
        yield locked, readiness


def _read_afresh(change: Change) -> None:
    """It calls other services, so no lock may be held."""
    if change.state == "approved":
        BEFORE_START.call(change)
